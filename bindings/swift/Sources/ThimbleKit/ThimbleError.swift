import Foundation
import Thimble

/// A failure, with the runtime's message.
public struct ThimbleError: LocalizedError, CustomStringConvertible {
    /// As the C ABI numbers them.
    public enum Code: UInt32, Sendable {
        case invalidArgument = 1, invalidModel, unsupported, ioError, outOfMemory, `internal`, cancelled
    }

    public let code: Code
    public let description: String

    public var errorDescription: String? { description }

    static func wrongCall(_ message: String) -> ThimbleError {
        ThimbleError(code: .invalidArgument, description: message)
    }
}

/// Throws a failed call's status, and frees it.
func check(_ status: OpaquePointer?) throws {
    guard let status else { return }
    defer { thimble_status_free(status) }
    throw ThimbleError(
        code: ThimbleError.Code(rawValue: thimble_status_code(status).rawValue) ?? .internal,
        description: String(cString: thimble_status_message(status)))
}
