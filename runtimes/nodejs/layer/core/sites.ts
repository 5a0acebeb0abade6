// The user's lines, as the host is told them.

import { currentContext } from "./context";
import { engine, type Position } from "./engine";
import { deployment, host, type Origin, type Site } from "./host";
import { originalPosition } from "./scripts";

/** As many frames as a report shows. */
const FRAMES_MARKED = 4;

const sourceRoot = `${host.setting("source-root") ?? deployment.rootDirectory}/`;

export function siteOf(position: Position): Site {
  return siteInSource(originalPosition(position));
}

export function siteInSource([path, line, column]: Position): Site {
  return { file: path.startsWith(sourceRoot) ? path.slice(sourceRoot.length) : path, line, column };
}

/** The user's innermost line on the stack, or else the line that the running task came from. */
export function currentSite(): Site | undefined {
  const [position] = engine.programFrames(1);
  return position ? siteOf(position) : currentContext().site;
}

export function currentOrigin(): Origin {
  return { site: currentSite(), call: currentContext().call };
}

/** Tells the host which lines are running. Call this before anything that the host may deny. */
export function markPosition(): void {
  const sites = engine.programFrames(FRAMES_MARKED).map(siteOf);
  const inherited = currentContext().site;
  host.runningAt(sites.length === 0 && inherited ? [inherited] : sites);
}
