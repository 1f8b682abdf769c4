return {
  LrSdkVersion = 6.0,
  LrSdkMinimumVersion = 6.0,
  LrToolkitIdentifier = "rics.collections",
  LrPluginName = "rics",
  LrLibraryMenuItems = {
    { title = "Update the rics collections", file = "Update.lua" },
  },
}
