export const silentProgress = {
  step: (_title, work) => work(() => {}),
  notice: () => {},
};
