"use strict";

exports.finished = require("./stream-finished").whenFinished;
exports.pipeline = require("./stream-pipeline").whenPiped;
