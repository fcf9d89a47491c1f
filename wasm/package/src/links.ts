/** Where a link in a chart's folder may lead. */

import { existsSync, lstatSync, readFileSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from "node:path";

/** The chart's folder and the Git work tree that holds it, without Git's own files. No path here has a link in it. */
export class Bounds {
  readonly #chart: string;
  readonly #workTree: string | undefined;
  /** Git's folder, which need not be named `.git`. */
  readonly #repository: string | undefined;

  constructor(chart: string) {
    this.#chart = realpathSync.native(chart);
    this.#workTree = workTreeOf(this.#chart);
    const repository = this.#workTree && repositoryOf(this.#workTree);
    // A work tree may lie within its repository.
    this.#repository = namesBelow(repository, this.#chart) ? undefined : repository;
  }

  /** Why a link may not be followed, if it may not. */
  objection(link: string): string | undefined {
    const target = realpathSync.native(link);
    const names = namesBelow(this.#chart, target) ?? namesBelow(this.#workTree, target);
    if (names && !names.some(isGit) && !namesBelow(this.#repository, target)) return undefined;
    const outside = this.#workTree ? "outside the Git work tree that holds the chart" : "outside the chart's folder";
    const place = names ? "among Git's own files" : outside;
    return `${link} is a link to ${target}, which is ${place}; to follow it, set allowOutsideLinks`;
  }

  /** Whether the entry of a folder that a link leads to is Git's, such as the `.git` of a submodule. */
  hides(entry: string): boolean {
    if (isGit(basename(entry))) return true;
    return !lstatSync(entry).isSymbolicLink() && !!namesBelow(this.#repository, realpathSync.native(entry));
  }
}

function isGit(name: string): boolean {
  return name.toLowerCase() === ".git";
}

/** The way from a folder down to a path, if that lies in it. */
function namesBelow(folder: string | undefined, path: string): string[] | undefined {
  if (!folder) return undefined;
  const way = relative(folder, path);
  const names = way.split(sep);
  return isAbsolute(way) || names[0] === ".." ? undefined : names;
}

function workTreeOf(folder: string): string | undefined {
  if (existsSync(join(folder, ".git"))) return folder;
  return dirname(folder) === folder ? undefined : workTreeOf(dirname(folder));
}

/** In a submodule or a second work tree, `.git` is a file that names the folder. */
function repositoryOf(workTree: string): string | undefined {
  const git = join(workTree, ".git");
  const named = statSync(git).isFile() ? /^gitdir:(.*)/.exec(readFileSync(git, "utf8"))?.[1]?.trim() : ".git";
  return named && existsSync(resolve(workTree, named)) ? realpathSync.native(resolve(workTree, named)) : undefined;
}
