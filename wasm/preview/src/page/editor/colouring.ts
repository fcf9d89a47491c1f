/** Colours YAML a line at a time: templates are not valid YAML, and a manifest is too long to parse on each edit. */

import { StreamLanguage, type StringStream } from "@codemirror/language";

interface State {
  /** What closes the action or comment that the text is in. */
  closer: string;
  /** Only indentation and dashes came before on this line. */
  expectsKey: boolean;
}

const CLOSERS: Record<string, string> = { "{{": "}}", "{%": "%}", "{#": "#}" };
const KEYWORD = /^(if|else|elif|end\w*|range|with|define|template|block|include|tpl|for|in|set|macro|import)\b/;

function inAction(stream: StringStream, state: State): string | null {
  if (state.closer === "*/" || state.closer === "#}") {
    const isClosed = stream.skipTo(state.closer);
    if (!isClosed) stream.skipToEnd();
    else if (stream.match(state.closer)) state.closer = state.closer === "*/" ? "}}" : "";
    return "comment";
  }
  if (stream.match(`-${state.closer}`) || stream.match(state.closer)) {
    state.closer = "";
    return "keyword";
  }
  if (stream.match("/*")) {
    state.closer = "*/";
    return "comment";
  }
  if (stream.match(/^("([^"\\]|\\.)*"|`[^`]*`)/)) return "string";
  if (stream.match(/^[.$][\w.]*/)) return "variableName";
  if (stream.match(KEYWORD)) return "keyword";
  if (!stream.match(/^\w+/)) stream.next();
  return null;
}

function inYaml(stream: StringStream, state: State, isTemplate: boolean): string | null {
  const startsWord = stream.sol() || stream.string[stream.pos - 1] === " ";
  if (stream.sol() && stream.match(/^---$/)) return "meta";
  if (stream.eatSpace() || (state.expectsKey && stream.match(/^- /))) return null;
  const expectsKey = state.expectsKey;
  state.expectsKey = false;
  if (startsWord && stream.match(isTemplate ? /^#[^{]*/ : /^#.*/)) return "comment";
  if (expectsKey && stream.match(/^("[^"{]*"|[^\s"'{[][^\s:{]*)(?=:( |$))/)) return "propertyName";
  if (stream.match(isTemplate ? /^"[^"{]*"/ : /^("([^"\\]|\\.)*"|'[^']*')/)) return "string";
  if (stream.match(/^(-?[\d.]+|true|false|null)\s*$/)) return "number";
  if (!stream.match(/^: /) && !stream.match(isTemplate ? /^[^{]+/ : /^.+/)) stream.next();
  return null;
}

function define(isTemplate: boolean): StreamLanguage<State> {
  return StreamLanguage.define<State>({
    startState: () => ({ closer: "", expectsKey: true }),
    token(stream, state) {
      if (stream.sol()) state.expectsKey = !state.closer;
      if (state.closer) return inAction(stream, state);
      state.closer = (isTemplate && CLOSERS[stream.string.slice(stream.pos, stream.pos + 2)]) || "";
      if (!state.closer) return inYaml(stream, state, isTemplate);
      stream.match(/^..-?/);
      return state.closer === "#}" ? "comment" : "keyword";
    },
  });
}

export const templateColouring = define(true);
export const manifestColouring = define(false);
