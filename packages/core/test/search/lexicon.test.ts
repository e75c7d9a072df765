import * as fc from "fast-check";
import { expect, it } from "vitest";
import { kindBits, Lexicon, tokenKinds } from "../../src/search/index/lexicon.ts";
import { tokenize } from "../../src/search/text/tokenize.ts";

it("gives the tokens that a query's tokenizer does, for words that it knows and those that it does not", () => {
  const lexicon = new Lexicon();
  const parts = [
    ..."aBc1 .'’_+#%-，。“…™≠=\u0338\u00ad\u200b\u0301＿．Σ预算のｶﾞ커ข🚀\n",
    "the",
    "getUser",
    "x".repeat(30),
  ];
  const unit = fc.oneof(
    { arbitrary: fc.constantFrom(...parts), weight: 5 },
    fc.string({ unit: "binary", maxLength: 1 }),
  );
  fc.assert(
    fc.property(fc.string({ unit, maxLength: 12 }), (text) => {
      const tokens = [];
      lexicon.addTokens(text, tokens);
      const decode = (token) => ({
        term: lexicon.terms[token >> kindBits],
        kind: tokenKinds[token % 2 ** kindBits],
      });
      expect(tokens.map(decode)).toEqual(tokenize(text));
    }),
    { seed: 1, numRuns: 1000 },
  );
});
