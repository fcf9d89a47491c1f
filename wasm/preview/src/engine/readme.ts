/** Reads Markdown into a few harmless elements. No HTML is ever made, so a README's own HTML cannot run. */

import { Lexer, type MarkedToken, type Token, type Tokens } from "marked";
import type { Markup } from "../shared/model.js";

type Element = Exclude<Markup, string>;

const ENTITIES: Record<string, string> = { amp: "&", lt: "<", gt: ">", quot: '"', apos: "'", nbsp: "\u00a0" };

function decode(text: string): string {
  return text.replace(/&(amp|lt|gt|quot|apos|nbsp);/g, (_, name: string) => ENTITIES[name] as string);
}

function wrap(tag: Element["tag"], tokens: Token[]): Element {
  return { tag, children: tokens.flatMap(convert) };
}

function table({ header, rows }: Tokens.Table): Markup {
  const row = (cells: Tokens.TableCell[], tag: "th" | "td"): Markup => ({
    tag: "tr",
    children: cells.map((cell) => wrap(tag, cell.tokens)),
  });
  return { tag: "table", children: [row(header, "th"), ...rows.map((cells) => row(cells, "td"))] };
}

function convert(any: Token): Markup | Markup[] {
  const token = any as MarkedToken;
  switch (token.type) {
    case "heading":
      // The page has the first level.
      return wrap(`h${Math.min(token.depth + 1, 6)}` as "h2", token.tokens);
    case "paragraph":
      return wrap("p", token.tokens);
    case "blockquote":
    case "strong":
    case "em":
    case "del":
      return wrap(token.type, token.tokens);
    case "list":
      return { tag: token.ordered ? "ol" : "ul", children: token.items.map((item) => wrap("li", item.tokens)) };
    case "table":
      return table(token);
    case "code":
      return { tag: "pre", children: [token.text] };
    case "codespan":
      return { tag: "code", children: [token.text] };
    case "hr":
    case "br":
      return { tag: token.type, children: [] };
    case "link":
      return /^https?:\/\//i.test(token.href)
        ? { ...wrap("a", token.tokens), href: token.href }
        : wrap("span", token.tokens);
    case "image":
    case "escape":
      return token.text;
    case "html":
      return /^<br ?\/?>$/.test(token.text) ? { tag: "br", children: [] } : token.text.replace(/<!--.*?(-->|$)/gs, "");
    case "text":
      return token.tokens?.flatMap(convert) ?? decode(token.text);
    default:
      return [];
  }
}

export function readMarkdown(text: string): Markup[] {
  try {
    return Lexer.lex(text).flatMap(convert);
  } catch {
    // It nests too deep for the stack.
    return [{ tag: "pre", children: [text] }];
  }
}
