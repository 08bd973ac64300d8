"""What a page says: its outline, its chains, and what its words declare, define and assume."""
