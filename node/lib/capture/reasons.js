"use strict";
// Says what kept a call in V8, with the path from the program's own variable, and the line.

const { NO_TRAP } = require("../graph/divergence");
const { TEMPLATE } = require("../graph/attributes");
const { Kind, Obstacle } = require("../graph/format");
const { readLocation } = require("./closures");
const { urlOf } = require("./frames");
const { privateFields, realm } = require("./realm");
const { isWithin, memberName } = require("./syntax");

/** @typedef {import("./capture").Capture} Capture */
/** @typedef {import("./variables").Closure} Closure */
/** @typedef {import("./syntax").Node} Node */

const CONDITIONS =
  /^(If|Conditional|Logical|Switch|Catch|Class|Chain|For|While|AssignmentPattern)|Function/;
const LEAVING = /^(Return|Throw|Break|Continue)Statement$/;

/** Something of the program's that a copy of a call has come to. */
class Blocker extends Obstacle {
  /** @type {string | undefined} What a later capture can take to get past it. */
  want;
  /** @type {{ scriptId: string, line: number } | undefined} */
  place;
}

/**
 * The message with its place. It takes the debugger some time to find the name of the file.
 * @param {Error} error
 */
function withPlace(error) {
  if (!(error instanceof Blocker) || !error.place) return error.message;
  const { scriptId, line } = error.place;
  const url = urlOf(scriptId);
  const file = url?.startsWith("file:") ? require("node:url").fileURLToPath(url) : url;
  return `${error.message} (${file ? `${file}:` : "line "}${line})`;
}

/** @type {(closure: Closure, node: Node) => Blocker["place"]} */
function placeOf({ fn, portable }, node) {
  const location = readLocation(fn);
  const { text, root } = portable.parsed;
  const lineAt = (/** @type {number} */ at) => text.slice(0, at).split("\n").length;
  // V8 gives a class the place of its constructor.
  const offset = lineAt(node.start) - lineAt((portable.asClass?.constructorNode ?? root).start);
  return location && { scriptId: location.scriptId, line: location.lineNumber + 1 + offset };
}

/** @type {(holder: any, kind: number, node: unknown) => string} How one leads to the other. */
function stepOf(holder, kind, node) {
  if (kind === Kind.ARRAY && holder.includes(node)) return `[${holder.indexOf(node)}]`;
  if (kind === Kind.MAP || kind === Kind.SET) return kind === Kind.MAP ? ".get(…)" : ".values()";
  const key = (kind === Kind.VIEW ? [] : Reflect.ownKeys(holder)).find((it) =>
    Object.values(Object(Object.getOwnPropertyDescriptor(holder, it))).includes(node),
  );
  if (typeof key === "string") return /^[\w$]+$/.test(key) ? `.${key}` : `[${JSON.stringify(key)}]`;
  if (key) return `[${key.description}]`;
  const at = realm.readPrivates(holder).indexOf(node);
  // What is left is a prototype, whose properties count as the object's own.
  return at < 0 ? "" : `.${privateFields.get(holder)?.[at]}`;
}

/**
 * The path from a variable to the node, and the function that has that variable. Before it come the
 * paths that lead to that function.
 * @param {Capture} capture
 * @param {number} id
 * @returns {{ paths: string[], closure?: Closure, variable?: string }}
 */
function routeTo(capture, id) {
  const { nodes, kinds, parents, closures } = capture;
  const [node, parent] = [nodes[id], parents[id]];
  const path = capture.pathOf(node);
  if (path !== undefined) return { paths: [path] };
  if (parent === 0) {
    const closure = closures.get(nodes[0][0]);
    const at = nodes[0].indexOf(node);
    if (typeof node === "function") return { paths: [] };
    const variable = at === 1 ? "this" : closure?.portable.parsed.root.params?.[at - 2]?.name;
    return { paths: [variable ?? `arguments[${at - 2}]`], closure, variable };
  }
  const cell = capture.cells.find((it) => it.box === node);
  if (cell) return { paths: [cell.name] };
  const route = routeTo(capture, parent);
  const closure = closures.get(nodes[parent]);
  const variable = [...(closure?.sent ?? [])].find(([, value]) => value === node)?.[0];
  if (variable) return { paths: [...route.paths, variable], closure, variable };
  const last = (route.paths.at(-1) ?? "") + stepOf(nodes[parent], kinds[parent], node);
  return { ...route, paths: [...route.paths.slice(0, -1), last] };
}

/** @param {string[]} paths */
const through = (paths) =>
  paths.length === 0 ? "" : `, through ${paths.map((it) => `\`${it}\``).join(" and then ")}`;

/**
 * @param {Capture} capture
 * @param {number} id
 * @param {number} [trap] in that function's text, unless the node is a stand-in or a shell
 */
function obstacleAt(capture, id, trap = NO_TRAP) {
  const { paths, closure, variable } = routeTo(capture, id);
  const own = capture.closures.get(capture.nodes[id]);
  if (own?.factory && trap !== NO_TRAP) {
    const { what, want, node } = own.factory.traps[trap];
    const method = own.portable.asClass?.methods.find((it) => isWithin(node, it.node));
    const last = method
      ? `${paths.pop()?.replace(/\.constructor$/, "")}.${String(method.key)}`
      : [];
    const blocker = new Blocker(`the call reaches ${what}${through(paths.concat(last))}`);
    return Object.assign(blocker, { want, place: placeOf(own, node) });
  }
  const { what, want } = /** @type {import("./factory").Gap} */ (capture.gaps.get(id));
  const path = paths.at(-1);
  const subject = path ? `uses \`${path}\`${through(paths.slice(0, -1))}, which is` : "has";
  const blocker = Object.assign(new Blocker(`the call ${subject} ${what}`), { want });
  const key = /\.#?([\w$]+)$/.exec(path ?? "")?.[1];
  const programs = [...capture.closures.values()].filter((it) => !it.isFixed);
  for (const user of closure && !closure.isFixed ? [closure, ...programs] : programs) {
    /** @type {(node: Node) => boolean} */
    const isUse = (node) =>
      key
        ? memberName(node) === key
        : user === closure && (node.name ?? "this") === variable && /^(Ident|This)/.test(node.type);
    const node = user.portable.parsed.nodes.find(isUse);
    if (node) return Object.assign(blocker, { place: placeOf(user, node) });
  }
  return blocker;
}

/** @type {(capture: Capture, what: string, holder?: number) => Obstacle} */
function obstacleIn(capture, what, holder) {
  const paths = holder ? routeTo(capture, holder).paths : [];
  return new Obstacle(
    paths.length > 0 ? `${what}, in \`${paths.at(-1)}\`${through(paths.slice(0, -1))}` : what,
  );
}

/** @type {(closure: Closure, node: Node) => boolean} Whether every call of the function gets there. */
function isAlwaysReached({ portable: { parsed } }, node) {
  for (let outer = node.parent; outer && outer !== parsed.root; outer = outer.parent) {
    if (CONDITIONS.test(outer.type) || /^(\?\?|\|\||&&)=$/.test(outer.operator)) return false;
  }
  return !parsed.nodes.some((it) => LEAVING.test(it.type) && it.end <= node.start);
}

/** @type {(closure: Closure, name: string) => boolean} */
const isSureToUse = (closure, name) =>
  closure.portable.parsed.free.some(
    ({ identifier }) => identifier.name === name && isAlwaysReached(closure, identifier),
  );

/**
 * Spares a call the trip to Lateral if it is sure to be given up there.
 * @param {Capture} capture
 * @throws {Obstacle}
 */
function requireLikelyRun(capture) {
  // The copy of a template would make other strings, and comparing them does not touch a stand-in.
  const template = [...capture.gaps].find(([, { what }]) => what === TEMPLATE);
  if (template && capture.uses.portables.some((it) => it.hasTemplateTag))
    throw obstacleAt(capture, template[0]);
  const [fn, , ...args] = capture.nodes[0];
  const callbacks = capture.closures.get(fn)?.isFixed ? args : [];
  for (const it of [fn, ...callbacks].filter((it) => typeof it === "function")) {
    const id = Number(capture.ids.get(it));
    if (capture.gaps.has(id)) throw obstacleAt(capture, id);
    const closure = capture.closures.get(it);
    const trap = closure?.factory?.traps.findIndex(({ node }) => isAlwaysReached(closure, node));
    if (trap !== undefined && trap >= 0) throw obstacleAt(capture, id, trap);
  }
}

module.exports = { isSureToUse, obstacleAt, obstacleIn, requireLikelyRun, routeTo, withPlace };
