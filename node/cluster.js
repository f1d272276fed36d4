"use strict";
// `lateral-js/cluster`. `cluster.d.ts` and `docs/cluster.md` in the repository describe it.

const { connect } = require("./lib/cluster/cluster");
const { range } = require("./lib/cluster/sources");

module.exports = { connect, range };
