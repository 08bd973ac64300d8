"""The tree that carries mathematics between layers, with its context, shapes and printers."""
