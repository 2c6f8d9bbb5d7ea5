-- Edits config/apps.xcl as a user would, and saves. Neovim exits with 1 if an assertion fails.

---@param what string
---@param is_done fun(): boolean
local function wait_for(what, is_done)
  assert(vim.wait(60000, is_done, 10), "timed out waiting for " .. what)
end

---@return string
local function text()
  return table.concat(vim.api.nvim_buf_get_lines(0, 0, -1, true), "\n")
end

--- Puts the cursor on the first match of a pattern.
---@param pattern string
local function go_to(pattern)
  vim.api.nvim_win_set_cursor(0, { 1, 0 })
  assert(vim.fn.search(pattern, "c") > 0, pattern .. " is not in the buffer")
end

--- The result of a request at the cursor.
---@param method vim.lsp.protocol.Method.ClientToServer.Request
---@return table
local function ask(method)
  local client = vim.lsp.get_clients({ bufnr = 0 })[1]
  local params = vim.lsp.util.make_position_params(0, client.offset_encoding)
  return assert(assert(client:request_sync(method, params, 60000, 0)).result, method .. " gave nothing")
end

vim.cmd.edit("config/apps.xcl")
wait_for("the problem", function() return #vim.diagnostic.get(0) == 1 end)
assert(vim.diagnostic.get(0)[1].message:find("did you mean `image`", 1, true))

go_to("imgae")
vim.lsp.buf.code_action({ apply = true })
wait_for("the quick fix", function() return #vim.diagnostic.get(0) == 0 end)
vim.lsp.buf.format({ timeout_ms = 60000 })
assert(text():find("image = ", 1, true), text())

go_to("image")
assert(ask("textDocument/hover").contents.value:find("The container image to run.", 1, true))
go_to("bucket")
assert(vim.startswith(ask("textDocument/signatureHelp").signatures[1].label, "upper("))
assert(ask("textDocument/documentSymbol")[1].name == "app.web")
assert(vim.endswith(ask("textDocument/definition")[1].uri, "config/main.xcl"))

wait_for("the hint", function() return #vim.lsp.inlay_hint.get({ bufnr = 0 }) == 1 end)
assert(vim.lsp.inlay_hint.get({ bufnr = 0 })[1].inlay_hint.label == '= "😀 EU"')

go_to("files")
vim.lsp.buf.rename("assets")
wait_for("the rename", function() return text():find("bucket.assets", 1, true) ~= nil end)

vim.api.nvim_buf_set_lines(0, -1, -1, true, { "" })
vim.cmd.normal({ "G", bang = true })
vim.bo.expandtab = true
for _, item in ipairs(ask("textDocument/completion").items) do
  if item.label == "runner" then
    vim.snippet.expand(item.textEdit.newText)
  end
end

vim.cmd.wall()
