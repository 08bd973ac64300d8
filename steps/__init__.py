"""The bundled derivations. Each module that does not start with `_` holds one, named `page`."""

# Bare `derive` shows these, in this order. The others run by name, or with --all.
TOUR = ("log_rules", "cost", "gradient", "first_attempt", "first_attempt_repaired", "loss")
