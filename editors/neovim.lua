vim.lsp.config("derive", {
  cmd = { "derive", "server" },
  filetypes = { "markdown", "quarto", "rmd", "tex", "plaintex", "rst", "html", "text" },
})
vim.lsp.enable("derive")
