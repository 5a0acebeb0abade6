// Finds the shell commands that need no shell, so that `git status` needs the grant `git` and not `/bin/sh`.

import { words } from "#internal/placeholders";

/** A shell carries these out itself, and a program of the same name, if there is one, may do something else. */
const SHELL_WORDS = new Set(
  words(`
    . : alias bg break builtin case cd chdir command continue declare do done elif else esac eval exec exit export fc fg
    fi for function getopts hash if in jobs kill let local printf read readonly return select set shift source test then
    time times trap type typeset ulimit umask unalias unset until wait while
  `),
);

/** A run of plain characters, a quoted text with no expansion in it, or an escaped character. */
const PIECE = /([\w@%+=:,./^~#\u0080-\uffff-]+)|'([^']*)'|"([^"$`\\]*)"|\\([^\n])|([ \t]+)/y;

/** The program and its arguments, or `undefined` if the command needs a shell. */
export function splitCommand(command: string): [string, ...string[]] | undefined {
  const found: string[] = [];
  let word: string | undefined;
  const text = `${command.replace(/^\s*\n|\n\s*$/g, "")} `;
  for (PIECE.lastIndex = 0; PIECE.lastIndex < text.length;) {
    const [piece, plain, single, double, escaped, space] = PIECE.exec(text) ?? [];
    // These start a home folder or a comment.
    if (piece === undefined || (word === undefined && /^[~#]/.test(piece)) || /[=:]~/.test(plain ?? "")) {
      return undefined;
    }
    if (space === undefined) {
      word = (word ?? "") + (plain ?? single ?? double ?? escaped);
    } else if (word !== undefined) {
      found.push(word);
      word = undefined;
    }
  }
  const [program, ...args] = found;
  if (!program || word !== undefined || program.includes("=") || SHELL_WORDS.has(program)) {
    return undefined;
  }
  // The shell's own versions of these treat options and backslashes differently.
  const differs = /^(echo|false|pwd|true)$/.test(program) && args.some((argument) => /^-|\\/.test(argument));
  return differs ? undefined : [program, ...args];
}
