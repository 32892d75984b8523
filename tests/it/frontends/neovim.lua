-- Prints the first diagnostic of queue.yaml and applies its preferred fix, until none is left.
local function wait_for(count)
  local arrived = vim.wait(60000, function() return #vim.diagnostic.get(0) == count end)
  assert(arrived, "expected " .. count .. " diagnostics: " .. vim.inspect(vim.diagnostic.get(0)))
end

vim.cmd.edit("queue.yaml")
wait_for(3)
for _, left in ipairs({ 2, 0 }) do
  local first = vim.diagnostic.get(0)[1]
  io.stdout:write(string.format("%s %d:%d\n", first.code, first.lnum + 1, first.col + 1))
  vim.api.nvim_win_set_cursor(0, { first.lnum + 1, first.col })
  vim.lsp.buf.code_action({ apply = true, filter = function(action) return action.isPreferred end })
  wait_for(left)
end
vim.cmd.write()
