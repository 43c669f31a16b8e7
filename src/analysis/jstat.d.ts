/** The part of jStat that is used; the package ships no types. */
declare module "jstat" {
  const jStat: {
    normal: {
      cdf(value: number, mean: number, deviation: number): number;
      inv(chance: number, mean: number, deviation: number): number;
    };
    studentt: { inv(chance: number, degreesOfFreedom: number): number };
    combination(total: number, chosen: number): number;
  };
  export default jStat;
}
