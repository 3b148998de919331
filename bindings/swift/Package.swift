// swift-tools-version:5.7
// `thimble tailor --target ios` copies this package, and puts the xcframework in it.
import PackageDescription

let package = Package(
    name: "ThimbleKit",
    platforms: [.iOS(.v13)],
    products: [.library(name: "ThimbleKit", targets: ["ThimbleKit"])],
    targets: [
        .binaryTarget(name: "Thimble", path: "Thimble.xcframework"),
        .target(name: "ThimbleKit", dependencies: ["Thimble"]),
    ]
)
