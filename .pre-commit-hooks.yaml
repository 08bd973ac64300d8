- id: derive
  name: derive
  description: Check the mathematics in documents
  entry: derive check --force-exclude --show findings
  language: python
  files: '(?i)\.(md|markdown|mdx|myst|qmd|rmd|tex|ltx|latex|ipynb|rst|rest|html|htm|xhtml|txt|text)$'
  # It starts its own workers, and must see a book together with its chapters.
  require_serial: true
