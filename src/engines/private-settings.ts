const SECRET_NAME = /secret|password|passwd|credential|(access|account|api|private)[._-]?key|[._-]token$/i;
const LOCAL_PATH = /^(file:|~?\/.|[a-z]:[\\/])/i;

/** A run stores and reports its settings, so it takes none that holds a credential or a local path. */
export function whyPrivate([setting, value]: [string, unknown]): string | undefined {
  if (SECRET_NAME.test(setting)) {
    return `${setting} looks like a credential, and a run stores its settings. Set it in the server's own configuration.`;
  }
  if (!LOCAL_PATH.test(String(value))) return undefined;
  return `${setting} is a local path, and a run stores its settings. Remove it; LAYOUTBENCH_CACHE moves the engines' working files.`;
}

/** Such a value says nothing of the data. Any other may be a name, a path or a secret. */
export const isSwitchOrNumber = (value: string): boolean =>
  /^(true|false|on|off|-?(\d+(\.\d*)?|\.\d+) ?[a-z]{0,3})$/i.test(value);
