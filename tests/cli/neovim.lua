-- Type a slip, look at what the editor shows, and take the repair. Prints what was seen, as JSON.

local function await(what, get)
  assert(vim.wait(60000, get, 20), "no " .. what)
  return get()
end

local function session()
  local seen = {}
  await("server", function() return vim.lsp.get_clients({ bufnr = 0 })[1] end)
  vim.lsp.inlay_hint.enable()
  vim.api.nvim_buf_set_lines(0, 1, 1, false, { "", "𝑥 and $$2 + 2 = 5$$" })
  local found = await("diagnostic", function() return vim.diagnostic.get(0)[1] end)
  seen.underlined = vim.fn.getline(found.lnum + 1):sub(found.col + 1, found.end_col)

  await("hint", function() return vim.lsp.inlay_hint.get({ bufnr = 0 })[1] end)
  seen.hints = vim.tbl_map(function(each) return each.inlay_hint.label end, vim.lsp.inlay_hint.get())

  vim.fn.cursor(1, vim.fn.getline(1):find("="))
  vim.lsp.buf.hover()
  local window = await("hover", function() return vim.b.lsp_floating_preview end)
  seen.hover = vim.api.nvim_buf_get_lines(vim.api.nvim_win_get_buf(window), 0, 1, true)[1]

  vim.fn.cursor(found.lnum + 1, found.col + 1)
  vim.lsp.buf.code_action({ apply = true, filter = function(fix) return fix.title:find("^Repair") end })
  await("repair", function() return #vim.diagnostic.get(0) == 0 end)
  seen.repaired = vim.fn.getline(3)
  io.stdout:write(vim.json.encode(seen))
end

vim.schedule(function()
  local ok, failure = pcall(session)
  if not ok then io.stderr:write(failure) end
  vim.cmd("quitall!")
end)
