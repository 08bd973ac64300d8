"""Words after numbers: units, scales such as "million", and names of what is counted."""
