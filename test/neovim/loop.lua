-- Does what a user does, through Neovim's own commands. Only the answers to its menus are scripted.
local BOUNDARY_LINE, LOG_LINE = 11, 10

local function wait_for(what, holds)
  assert(vim.wait(180000, holds, 100), "Timed out: " .. what)
  io.stdout:write("ok: ", what, "\n")
end

local function choose(title)
  vim.ui.select = function(items, options, on_choice)
    local labels = vim.tbl_map(options.format_item, items)
    for index, label in ipairs(labels) do
      if vim.startswith(label, title) then
        return on_choice(items[index], index)
      end
    end
    error(("No action %q among %s"):format(title, vim.inspect(labels)))
  end
  vim.lsp.buf.code_action()
end

vim.cmd.luafile(".nvim.lua")
vim.cmd.edit("src/parcels/pricing.py")
local source = vim.api.nvim_get_current_buf()
local function gaps_on(line)
  return vim.diagnostic.get(source, { lnum = line - 1 })
end
local function go_to(line)
  vim.api.nvim_set_current_buf(source)
  vim.api.nvim_win_set_cursor(0, { line, 8 })
end

wait_for("the server starts", function()
  return #vim.lsp.get_clients({ bufnr = source, name = "mutsieve" }) == 1
end)
choose("Judge the mutants of this file")
wait_for("a gap shows", function()
  local gap = gaps_on(BOUNDARY_LINE)[1]
  return gap and gap.severity == vim.diagnostic.severity.WARN and vim.lsp.status():find("Judging")
end)

if vim.fn.has("nvim-0.12") == 1 then
  wait_for("each function has its score", function()
    return select(2, vim.inspect(vim.lsp.codelens.get({ bufnr = source })):gsub("mutants detected", "")) == 2
  end)
end

go_to(BOUNDARY_LINE)
vim.lsp.buf.hover()
wait_for("its hover has the diff and the covering tests", function()
  local window = vim.b[source].lsp_floating_preview
  local lines = window and vim.api.nvim_buf_get_lines(vim.api.nvim_win_get_buf(window), 0, -1, true)
  local text = table.concat(lines or {}, "\n")
  return text:find("- if weight >= 10:", 1, true) and text:find("test_light_and_heavy_parcels")
end)

choose("Add a test that kills")
wait_for("its test opens, unsaved", function()
  return vim.endswith(vim.api.nvim_buf_get_name(0), "tests/test_pricing_mutants.py") and vim.bo.modified
end)
local function has_test()
  return vim.fn.search("assert fee(10) == 5", "nw") > 0
end
assert(has_test())
vim.cmd.undo()
assert(not has_test(), "Undo left the test")
vim.cmd.redo()
assert(#gaps_on(BOUNDARY_LINE) == 1, "The gap went before its test was saved")

vim.cmd.write()
wait_for("the gap goes when the test is saved, and the others stay", function()
  return #gaps_on(BOUNDARY_LINE) == 0 and #gaps_on(LOG_LINE) > 0
end)

go_to(LOG_LINE)
local before = #gaps_on(LOG_LINE)
vim.ui.input = function(_, on_confirm)
  on_confirm("Only a log message")
end
choose("Accept")
wait_for("an accepted gap goes", function()
  return #gaps_on(LOG_LINE) == before - 1
end)
