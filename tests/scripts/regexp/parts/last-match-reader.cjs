module.exports = () => RegExp.leftContext + RegExp.$1;
