// The part of `require("./engine")` that reaches files.

function pathForHost(path) {
  return __class(path) === CLASS_UINT8 ? cellOfBytes(path) : flatText(path);
}

// Gives the list that `host/src/calls/files.rs` describes.
function callFileSystem(name, path, detail, flags, mode) {
  path = pathForHost(path);
  switch (name) {
    case "readFile":
      return __host.readFile(path, detail | 0);
    case "openFile":
      return __host.openFile(path, flags | 0, mode | 0);
    case "writeFile":
      flags |= 0;
      mode |= 0;
      return withBytes(detail, (cell, at, count) =>
        __host.writeFile(path, cell, at, count, flags, mode),
      );
    case "checkAccess":
      return __host.checkAccess(path, detail | 0);
    case "fileStatus":
      return __host.fileStatus(path);
    case "linkStatus":
      return __host.linkStatus(path);
    case "listFolder":
      return __host.listFolder(path, detail | 0);
    case "makeFolder":
      return __host.makeFolder(path, detail | 0);
    case "makeTemporaryFolder":
      return __host.makeTemporaryFolder(path);
    case "removeFile":
      return __host.removeFile(path);
    case "removeFolder":
      return __host.removeFolder(path);
    case "renameFile":
      return __host.renameFile(path, pathForHost(detail));
    case "copyFile":
      return __host.copyFile(path, pathForHost(detail), flags | 0);
    case "makeLink":
      return __host.makeLink(path, pathForHost(detail));
    case "makeSymbolicLink":
      return __host.makeSymbolicLink(path, pathForHost(detail));
    case "readLink":
      return __host.readLink(path);
    case "changeMode":
      return __host.changeMode(path, detail | 0);
    case "realPath":
      return __host.realPath(path);
    case "workingFolder":
      return __host.workingFolder();
  }
}

// Likewise for the calls of `host/src/calls/files/descriptors.rs`.
function callOnDescriptor(name, descriptor, first, second, third) {
  switch (name) {
    case "closeDescriptor":
      return __host.closeDescriptor(descriptor);
    case "readDescriptor":
      return __host.readDescriptor(descriptor, +first, +second, third ? 1 : 0);
    case "readRest":
      return __host.readRest(descriptor);
    case "writeDescriptor":
      return __host.writeDescriptor(descriptor, cellOfBytes(first), +second);
    case "descriptorStatus":
      return __host.descriptorStatus(descriptor);
    case "flushDescriptor":
      return __host.flushDescriptor(descriptor);
    case "setLength":
      return __host.setLength(descriptor, +first);
    case "setMode":
      return __host.setMode(descriptor, first | 0);
    case "setTimes":
      return __host.setTimes(descriptor, +first, +second);
  }
}

function fileBindings() {
  return {
    callOnDescriptor: (name, descriptor, first, second, third) =>
      valueFromHost(callOnDescriptor(name, descriptor | 0, first, second, third)),
    callFiles: (name, path, detail, flags, mode) =>
      valueFromHost(callFileSystem(name, path, detail, flags, mode)),
  };
}
