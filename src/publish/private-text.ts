import { userInfo } from "node:os";
import { machineText, type Scrub, scrubber } from "../common/scrub.ts";
import { type AnyRecord, isExtraction } from "../record/run-folder.ts";

const SECRET_NAME = /passw(?:or)?d|pwd|secret|token|credential|(?:access|account|api|private)[._-]?key/.source;
const PATH_START = /(?:file:\/*|~)?\/[^\s/'"`*]+\/|[A-Z]:(?:\\+|\/)(?=\w)|\\\\[\w.-]+\\|(?:file:\/*|~)\//.source;
/** A full stop that ends the sentence is no part of an address. */
const REST = /(?:[^\s'"`,;)\]]*[^\s'"`,;)\].:])?/.source;

/** What is private on any machine, by its shape. A run may be published far from where it was made. */
const SHAPES: [shape: RegExp, stand: string][] = [
  [/(?<![\w+.:-])(?!file:)[a-z][\w+.:-]*:\/\/(?:[^\s@]*@)?(?:[^\s'"`)]*[^\s'"`),;.])?/gi, "<url>"],
  [new RegExp(`(?<=(['"\`]))(?:${PATH_START})[^'"\`\\n]*(?=\\1)`, "gi"), "<path>"],
  [new RegExp(`(?:/(?:home|Users)/|[A-Z]:\\\\+Users\\\\+)[^\\s/\\\\]+ [^\\s/\\\\]+[/\\\\]${REST}`, "g"), "<path>"],
  [new RegExp(`(?:(?<![\\w)\\]>*/\\\\])(?:${PATH_START})|/(?:home|Users)/)${REST}`, "gi"), "<path>"],
  [
    new RegExp(`((?:${SECRET_NAME})[\\w.-]{0,30}['"]?\\s*[=:]\\s*)(?:'[^'\\n]*'|"[^"\\n]*"|[^\\s,;&)]+)`, "gi"),
    "$1<secret>",
  ],
  [/\b((?:IDENTIFIED BY|PASSWORD|SECRET)\s+)(?:'[^'\n]*'|"[^"\n]*")/gi, "$1<secret>"],
  [/(?<![\w.+-])[\w.+-]+(?::[^\s@]+@[\w.-]+|@[a-z][\w-]*(?:\.[\w-]+)+)/gi, "<address>"],
];
const IP_ADDRESS = /(?<![\w.])\d{1,3}(?:\.\d{1,3}){3}(?!\.?\w)/g;
const BELOW_FOLDER = new RegExp(`(<(?:home|tmp|folder|cache|run)>)[/\\\\]${REST}`, "g");

function userName(): string {
  try {
    return userInfo().username;
  } catch {
    // A container may run under an id that has no name.
    return "";
  }
}

export function publisherText(cacheFolder: string): Map<string, string> {
  return new Map([[userName(), "<user>"], ...machineText(cacheFolder)]);
}

function settingsOf(record: AnyRecord): Record<string, unknown>[] {
  if (isExtraction(record)) return record.targets.map(({ serverSettings }) => serverSettings);
  return [
    ...record.scenario.layouts.flatMap((layout) => Object.values(layout.settings)),
    ...record.targets.flatMap((target) => [target.settings, target.defaults]),
    ...record.variants.map((variant) => variant.settings),
  ];
}

/** Reports print a setting's value apart from its name, where no shape would find it. */
function secretSettings(record: AnyRecord): Map<string, string> {
  const settings = settingsOf(record).flatMap((each) => Object.entries(each));
  const secret = new RegExp(SECRET_NAME, "i");
  return new Map(
    settings
      .filter(([name, value]) => secret.test(name) && !/^(true|false|on|off|\d{1,3}|\d+m?[smh])$/i.test(String(value)))
      .map(([, value]) => [String(value), "<secret>"]),
  );
}

/** Takes out the names in `known`, the run's secret settings, and whatever has the shape of a path or a credential. */
export function publicText(record: AnyRecord, known: ReadonlyMap<string, string>): Scrub {
  // An account that is named after its engine is no secret, and a version may look like an address.
  const open = new Set(record.targets.flatMap(({ engine, version }) => [engine, version]));
  // These go first, as a shape ends at a space. Other names go last, or they would break up a shape.
  const secrets = scrubber(secretSettings(record), new Map([...known].filter(([text]) => text.includes(" "))));
  const names = scrubber(new Map([...known].filter(([text]) => !open.has(text))));
  return (text) => {
    const shaped = SHAPES.reduce(
      (rest, [shape, stand]) => rest.replace(shape, stand),
      secrets(text).replace(BELOW_FOLDER, "$1"),
    );
    return names(shaped.replace(IP_ADDRESS, (found) => (open.has(found) ? found : "<host>"))).replace(
      BELOW_FOLDER,
      "$1",
    );
  };
}
