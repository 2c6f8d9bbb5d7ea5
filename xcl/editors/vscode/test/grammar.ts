// Tests the grammar with the tokenizer that VS Code has.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { createOnigScanner, createOnigString, loadWASM } from "vscode-oniguruma";
import { INITIAL, parseRawGrammar, Registry } from "vscode-textmate";

const engine = loadWASM(readFileSync("node_modules/vscode-oniguruma/release/onig.wasm"));
const registry = new Registry({
  onigLib: engine.then(() => ({ createOnigScanner, createOnigString })),
  loadGrammar: async () => parseRawGrammar(readFileSync("grammar.json", "utf8"), "grammar.json"),
});

/** Each token of a text, with its innermost scope. */
async function tokensOf(text: string): Promise<[string, string][]> {
  const grammar = await registry.loadGrammar("source.xcl-config");
  assert(grammar);
  let state = INITIAL;
  return text.split("\n").flatMap((line) => {
    const { tokens, ruleStack } = grammar.tokenizeLine(line, state);
    state = ruleStack;
    return tokens.map((token): [string, string] => [line.slice(token.startIndex, token.endIndex).trim(), token.scopes.at(-1) ?? ""]);
  });
}

/** A text, and how the scopes of some of its tokens start. */
const CASES: [string, Record<string, string>][] = [
  ['app "web" { port = 80 } # why', { app: "entity.name.type", web: "string", port: "variable.other.property", 80: "constant.numeric", "# why": "comment" }],
  ["/* a\n<<B\n*/ c = null // d", { "<<B": "comment", null: "constant.language", "// d": "comment" }],
  ['a = "b\\n # c"', { "\\n": "constant.character.escape", "# c": "string" }],
  ['a = "open', { open: "string" }],
  // The built-in themes colour these two scopes only with their last parts.
  ['a = "${b}"', { "${": "punctuation.definition.template-expression.begin", "}": "punctuation.definition.template-expression.end" }],
  ['a = "b ${upper("}c")} d"', { upper: "support.function", "}c": "string", d: "string" }],
  ['a = "${{ b = 1 }.b + 2} c"', { 2: "constant.numeric", c: "string" }],
  ['a = "$${b} %%{c}"', { "$${": "constant.character.escape", "b}": "string", "c}": "string" }],
  ['a = "%{ if b }c%{~ else ~}d%{ endif }"', { if: "keyword", c: "string", else: "keyword", d: "string", endif: "keyword" }],
  ['a = <<END\n# "b\\n\nEND c\n${d}\nEND', { END: "keyword", '# "b\\n': "string.unquoted", "END c": "string.unquoted", d: "variable" }],
  ["a = <<-END\n  %{ for b in c ~}\n  d {\n  %{ endfor }\n  END", { for: "keyword", "d {": "string.unquoted", endfor: "keyword" }],
  ["a = <<A\n${upper(<<B\nc\nB\n)} d\nA", { upper: "support.function", c: "string.unquoted", d: "string.unquoted" }],
  ["a = [for b in c : b.if if format]", { for: "keyword", ".if": "source", if: "keyword", format: "variable" }],
];

for (const [text, expected] of CASES) {
  test(JSON.stringify(text), async () => {
    // Whatever the text has opened must have ended before the next line.
    const tokens = await tokensOf(`${text}\nlast = 1`);
    for (const [token, scope] of Object.entries({ ...expected, last: "variable.other.property" })) {
      const found = tokens.find(([other]) => other === token)?.[1];
      assert(found?.startsWith(scope), `${token} is ${found} in ${JSON.stringify(tokens)}`);
    }
  });
}
