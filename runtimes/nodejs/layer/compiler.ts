// Runs the project's own TypeScript. The engine starts this script in a heap of its own, which has no Node.js in it.

import type TypeScript from "typescript";

import { code } from "./core/code";
import type { Position } from "./core/engine";
import { directoryOf } from "./modules/paths";
import { wrap, type ModuleBody } from "./modules/wrapper";

type Compiler = typeof TypeScript;
type Options = TypeScript.CompilerOptions;

export interface Problem {
  message: string;
  position?: Position;
}

export interface Config {
  /** The files that were read, with their digests. */
  files: [path: string, digest: string | undefined][];
  options: Options;
  /** The options that the file sets itself, and not through `extends`. */
  ownOptions: Options;
  paths?: Record<string, string[]>;
  pathsBase: string;
  baseUrl?: string;
  problem?: Problem;
}

/** For each file of a program, the file behind each of its specifiers. */
export type Imports = Record<string, Record<string, string>>;

interface Request {
  path: string;
  isModule: boolean;
  options: Options;
  ownOptions: Options;
  imports: Imports | undefined;
}

interface Output {
  text: string;
  sourceMap: string;
  problem?: Problem;
}

/** A config that names no source file is no fault here. */
const NO_INPUTS = [18002, 18003];

/** These would move the output, or keep it from being written. */
const OUTPUT_OPTIONS: Options = {
  sourceMap: true,
  inlineSourceMap: false,
  inlineSources: false,
  declaration: false,
  declarationMap: false,
  emitDeclarationOnly: false,
  composite: false,
  incremental: false,
  noEmit: false,
  noEmitOnError: false,
  out: undefined,
  outFile: undefined,
  outDir: undefined,
  sourceRoot: undefined,
  mapRoot: undefined,
};

let loaded: Compiler | undefined;
let launcherText: string | undefined;

function load(path: string): Compiler {
  const module = { exports: {} };
  const body = code.runScript(path, code.digest(path) ?? "", () => wrap(code.read(path) ?? "")) as ModuleBody;
  body.call(module.exports, module.exports, undefined, module, path, directoryOf(path));
  return module.exports as Compiler;
}

function problemOf(ts: Compiler, diagnostic: TypeScript.Diagnostic | undefined): Problem | undefined {
  if (!diagnostic) {
    return undefined;
  }
  const message = `${ts.flattenDiagnosticMessageText(diagnostic.messageText, " ")} (TS${diagnostic.code})`;
  const { file, start = 0 } = diagnostic;
  const place = file?.getLineAndCharacterOfPosition(start);
  return { message, position: file && place && [file.fileName, place.line + 1, place.character + 1] };
}

function readConfig(ts: Compiler, { path }: { path: string | undefined }): Config {
  const config: Config = { files: [], options: {}, ownOptions: {}, pathsBase: "/" };
  if (path === undefined) {
    return config;
  }
  const readFile = (file: string): string | undefined => {
    config.files.push([file, code.digest(file)]);
    return code.read(file)?.replace(/^\uFEFF/, "");
  };
  const directory = directoryOf(path);
  const { config: json = {}, error } = ts.readConfigFile(path, readFile);
  const fileExists = (file: string): boolean => code.find(file)?.kind === "file";
  const files = { readFile, fileExists, readDirectory: () => [], useCaseSensitiveFileNames: true };
  const { options, errors } = ts.parseJsonConfigFileContent(json, files, directory, undefined, path);
  return {
    ...config,
    // ts-node reads a section of its own too.
    options: { ...options, ...ts.convertCompilerOptionsFromJson(json["ts-node"]?.compilerOptions, directory).options },
    ownOptions: ts.convertCompilerOptionsFromJson(json.compilerOptions, directory).options,
    paths: options.paths,
    pathsBase: options.baseUrl ?? (options.pathsBasePath as string | undefined) ?? directory,
    baseUrl: options.baseUrl,
    problem: problemOf(ts, error ?? errors.find((found) => !NO_INPUTS.includes(found.code))),
  };
}

/** The target and the module kind that Pulumi's launcher sets. They depend on the SDK's version. */
function launcherOptions(ts: Compiler, isModule: boolean): Options {
  if (isModule) {
    return { target: ts.ScriptTarget.ES2022 ?? ts.ScriptTarget.ESNext };
  }
  // The launcher's options for CommonJS come after those for ES modules.
  const last = (option: string): string => launcherText?.match(new RegExp(`\\b${option}: [^,]+`, "g"))?.at(-1) ?? "";
  const { CommonJS, NodeNext = CommonJS } = ts.ModuleKind;
  return {
    target: last("target").includes("es6") ? ts.ScriptTarget.ES2015 : ts.ScriptTarget.ES2020,
    module: last("module").includes("nodenext") ? NodeNext : CommonJS,
  };
}

/** The launcher's options go over those that a config only inherits. */
function optionsFor(ts: Compiler, { isModule, options, ownOptions }: Request): Options {
  const { CommonJS, ES2015, ESNext, NodeNext } = ts.ModuleKind;
  const merged: Options = { ...options, ...launcherOptions(ts, isModule), ...ownOptions, ...OUTPUT_OPTIONS };
  const kind = merged.module ?? CommonJS;
  const followsNode = kind > ESNext && kind <= NodeNext;
  if (isModule) {
    merged.module = ESNext;
  } else if (kind >= ES2015 && !followsNode) {
    // Only a loader such as tsx runs such a file, and it does so as CommonJS.
    merged.module = CommonJS;
    merged.esModuleInterop = true;
    merged.verbatimModuleSyntax = false;
  }
  return { ...merged, newLine: merged.newLine ?? ts.NewLineKind.LineFeed };
}

function transpile(ts: Compiler, request: Request): Output {
  const options = optionsFor(ts, request);
  if (request.imports) {
    return emitFromProgram(ts, request.path, options, request.imports);
  }
  const settings = { fileName: request.path, compilerOptions: options, reportDiagnostics: true };
  const output = ts.transpileModule(code.read(request.path) ?? "", settings);
  const problem = problemOf(
    ts,
    output.diagnostics?.find((found) => found.file),
  );
  return { text: output.outputText, sourceMap: output.sourceMapText ?? "", problem };
}

/** The files of earlier programs. None changes while the compiler lives, as far as the run is concerned. */
const parsedFiles = new Map<string, TypeScript.SourceFile>();

function emitFromProgram(ts: Compiler, path: string, given: Options, imports: Imports): Output {
  // An enum's object is kept, for a file that reaches it in a way that the search for imports does not see.
  const options = { ...given, noLib: true, types: [], preserveConstEnums: true };
  const output: Output = { text: "", sourceMap: "" };
  const host: TypeScript.CompilerHost = {
    getSourceFile(file, target) {
      const key = `${options.module} ${file}`;
      if (file in imports && !parsedFiles.has(key)) {
        parsedFiles.set(key, ts.createSourceFile(file, code.read(file) ?? "", target));
      }
      return parsedFiles.get(key);
    },
    resolveModuleNames: (specifiers, importer) =>
      specifiers.map((specifier) => {
        const file = imports[importer]?.[specifier];
        return file === undefined ? undefined : { resolvedFileName: file };
      }),
    writeFile(file, text) {
      output[file.endsWith(".map") ? "sourceMap" : "text"] = text;
    },
    fileExists: (file) => file in imports,
    readFile: () => undefined,
    getDefaultLibFileName: () => "lib.d.ts",
    getCurrentDirectory: () => "/",
    getCanonicalFileName: (file) => file,
    useCaseSensitiveFileNames: () => true,
    getNewLine: () => "\n",
  };
  const program = ts.createProgram([path], options, host);
  const file = program.getSourceFile(path);
  output.problem = problemOf(ts, program.getSyntacticDiagnostics(file)[0]);
  program.emit(file);
  return output;
}

const calls = { readConfig, transpile };

export type Calls = typeof calls;

export function call(json: string): string {
  const { path, launcher, name, request } = JSON.parse(json);
  loaded ??= load(path);
  launcherText ??= code.read(launcher);
  return JSON.stringify(calls[name as keyof Calls](loaded, request));
}
