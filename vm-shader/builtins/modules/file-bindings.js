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
    case "readStandardInput":
      return __host.readStandardInput();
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
    case "realPath":
      return __host.realPath(path);
    case "workingFolder":
      return __host.workingFolder();
  }
}

function fileBindings() {
  return {
    callFiles: (name, path, detail, flags, mode) =>
      valueFromHost(callFileSystem(name, path, detail, flags, mode)),
  };
}
