const SECRET_NAME = /secret|password|passwd|credential|(access|account|api|private)[._-]?key|[._-]token$/i;

/** A run stores and reports its settings, so it takes none that holds a credential. */
export function whySecret(setting: string): string | undefined {
  if (!SECRET_NAME.test(setting)) return undefined;
  return `${setting} looks like a credential, and a run stores its settings. Set it in the server's own configuration.`;
}
