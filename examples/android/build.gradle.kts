plugins {
  id("com.android.application") version "8.7.3"
}

android {
  namespace = "dev.thimble.sample"
  compileSdk = 35
  defaultConfig {
    minSdk = 26
    targetSdk = 35
  }
  sourceSets["main"].assets.srcDir("thimble/models")
  // A compressed asset cannot be mapped.
  androidResources.noCompress += "thimble"
}

dependencies {
  implementation(files("thimble/thimble.aar"))
}
