const { LanguageClient } = require("vscode-languageclient/node");

const server = { command: "relayc", args: ["lsp"] };
const documentSelector = [{ language: "relay" }, { language: "board" }];
const client = new LanguageClient("relayc", server, { documentSelector });

exports.activate = () => client.start();
exports.deactivate = () => client.stop();
