export interface Shape { area: number }
type Local = string;
export type Unit = "cm";
export enum Kind { Round, Square }
export const of = (area: number): Shape => ({ area });
export const async = "a name";
const unit: Unit = "cm";
export { type Local as Name, unit };
export default abstract class Figure {}
