-- Drives `bt lsp` through Neovim's own client, set up by the lines in the manual.
-- Run it with `nvim --clean --headless -l tools/nvim/test.lua`, with `bt` on the path.

local manual = table.concat(vim.fn.readfile("docs/editors.md"), "\n")
assert(load(manual:match("```lua\n(.-)```")))()

local folder = vim.fn.tempname()
vim.fn.mkdir(folder .. "/.git", "p")
vim.cmd.cd(folder)
vim.o.swapfile = false

local function equal(actual, expected)
    assert(vim.deep_equal(actual, expected), ("expected %s\nbut got %s"):format(vim.inspect(expected), vim.inspect(actual)))
end

local function eventually(what, holds)
    assert(vim.wait(20000, holds, 1), "timed out waiting for " .. what)
end

local function open(name, lines)
    vim.fn.writefile(lines, name)
    vim.cmd.edit(name)
    eventually("the server", function() return #vim.lsp.get_clients({ bufnr = 0 }) > 0 end)
    return vim.api.nvim_get_current_buf()
end

local function lines(buffer) return vim.api.nvim_buf_get_lines(buffer, 0, -1, true) end

local function ask(what)
    local client = vim.lsp.get_clients({ bufnr = 0 })[1]
    local at = vim.lsp.util.make_position_params(0, client.offset_encoding)
    if what == "references" then at.context = { includeDeclaration = true } end
    return assert(client:request_sync("textDocument/" .. what, at, 20000)).result
end

local function go_to(pattern) assert(vim.fn.search(pattern, "cw") > 0, pattern) end

local leaves = open("葉 leaves.bt", { "/// Runs after someone.", "action chase(who: handle, speed: float = 3)" })
local main = open("main.bt", { 'import "葉 leaves.bt"', "var 敵: handle", 'tree main { log("体😀") chsae(敵) rest(1s) }' })

-- Diagnostics cover the right bytes after CJK text and emoji.
eventually("two errors", function() return #vim.diagnostic.get(main) == 2 end)
local first = vim.diagnostic.get(main)[1]
equal(lines(main)[3]:sub(first.col + 1, first.end_col), "chsae")

for _, title in ipairs({ "Change to `chase`", "Declare `action rest(value: duration)`" }) do
    local count = #vim.diagnostic.get(main)
    go_to("chsae\\|rest(")
    vim.lsp.buf.code_action({ apply = true, filter = function(action) return action.title == title end })
    eventually(title, function() return #vim.diagnostic.get(main) == count - 1 end)
end

go_to("chase")
assert(ask("hover").contents.value:find("Runs after someone"))
equal(ask("definition").uri, vim.uri_from_bufnr(leaves))
equal(#ask("references"), 2)
go_to("敵)")
equal(ask("signatureHelp").signatures[1].label, "chase(who: handle, speed: float = 3)")
equal(ask("completion")[1].label, "敵")
equal(vim.tbl_map(function(symbol) return symbol.name end, ask("documentSymbol")), { "敵", "rest", "main" })

go_to("chase")
vim.lsp.buf.rename("追う")
eventually("the rename", function() return lines(leaves)[2]:find("action 追う(", 1, true) ~= nil end)
vim.lsp.buf.format({ timeout_ms = 20000 })
equal(vim.list_slice(lines(main), 3), {
    "action rest(value: duration)", "", "tree main {", '    log("体😀")', "    追う(敵)", "    rest(1s)", "}",
})

-- An unsaved change to an import shows in the file that imports it.
vim.api.nvim_buf_set_lines(leaves, 1, 2, true, { "action 追う()" })
eventually("an error across files", function() return #vim.diagnostic.get(main) == 1 end)

-- The time from a key to its diagnostics, in 5,000 lines. It is shown, not judged.
local big = { "var hp: int", "var target: handle?", "condition sees(who: handle)", "action act(k: int)" }
local calls = { "tree main {", "    selector {" }
for tree = 1, 455 do
    table.insert(calls, ("        tree_%d()"):format(tree))
    vim.list_extend(big, {
        ("tree tree_%d {"):format(tree), ("    when(hp < %d && sees(target)) {"):format(tree), "        cooldown(2s) {",
        "            act(1)", "            repeat(3) { wait(5ms) }", "            act(hp)", "        }", "    }", "}", "",
    })
end
vim.list_extend(vim.list_extend(big, calls), { "    }", "}" })
vim.lsp.get_clients()[1].flags.debounce_text_changes = 0
local buffer, times = open("big.bt", big), {}
for round = 1, 21 do
    -- A warning, unlike an error, needs the whole compiler to run.
    local start, warns = vim.uv.hrtime(), round % 2 == 1
    vim.api.nvim_buf_set_lines(buffer, 0, 1, true, { warns and "var hp: int var spare: int" or "var hp: int" })
    eventually("a warning", function() return #vim.diagnostic.get(buffer) == (warns and 1 or 0) end)
    times[round] = (vim.uv.hrtime() - start) / 1e6
end
table.sort(times)
print(("Neovim agrees. In %d lines a change has its diagnostics in %.0f ms (median of 21).\n"):format(#big, times[11]))
