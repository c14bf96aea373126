vim.filetype.add({ extension = { relay = "relay", board = "board" } })

vim.api.nvim_create_autocmd("FileType", {
  pattern = { "relay", "board" },
  callback = function()
    vim.bo.commentstring = "// %s"
    vim.bo.expandtab = true
    vim.lsp.start({ name = "relayc", cmd = { "relayc", "lsp" }, root_dir = vim.fn.getcwd() })
  end,
})
