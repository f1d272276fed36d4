export const of = "of";
export const async = "async";
