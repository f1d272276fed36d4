"use strict";

const { declareMissing } = require("./errors");
const { PerformanceEntry, PerformanceMark, PerformanceMeasure } = require("./user-timing");

Object.assign(exports, { PerformanceEntry, PerformanceMark, PerformanceMeasure, performance });
declareMissing(exports, "perf_hooks", "PerformanceObserver createHistogram monitorEventLoopDelay");
