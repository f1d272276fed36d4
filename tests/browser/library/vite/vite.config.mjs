import lateral from "lateral-js/plugin";

export default { plugins: [lateral.vite()] };
