"""The provers. Each proposes a proof; only the kernel can accept one."""
