"use strict";

const { declareMissing } = require("./errors");

exports.performance = performance;
declareMissing(exports, "perf_hooks", "PerformanceObserver createHistogram monitorEventLoopDelay");
