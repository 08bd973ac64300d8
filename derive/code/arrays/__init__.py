"""Arrays of any size, each known by a formula for its entries."""
