import Thimble

/// As the C ABI numbers them.
public enum TensorType: UInt32, Sendable {
    case float32, float16, float64, bfloat16, int8, int16, int32, int64, uint8, uint16, uint32, uint64
    case bool, complex64, string

    init(_ type: thimble_type) { self.init(rawValue: type.rawValue)! }

    var native: thimble_type { thimble_type(rawValue: rawValue) }
}

/// A type whose values lie in memory as a tensor's elements do.
public protocol TensorElement {
    static var tensorType: TensorType { get }
}

/// Float16's bits. Swift's own type needs iOS 14 and Arm.
public struct Half: TensorElement, Hashable, Sendable {
    public static var tensorType: TensorType { .float16 }
    public var bitPattern: UInt16
    public init(bitPattern: UInt16) { self.bitPattern = bitPattern }
}

public struct BFloat16: TensorElement, Hashable, Sendable {
    public static var tensorType: TensorType { .bfloat16 }
    public var bitPattern: UInt16
    public init(bitPattern: UInt16) { self.bitPattern = bitPattern }
}

public struct Complex64: TensorElement, Hashable, Sendable {
    public static var tensorType: TensorType { .complex64 }
    public var real: Float
    public var imaginary: Float
    public init(real: Float, imaginary: Float) { (self.real, self.imaginary) = (real, imaginary) }
}

extension Float: TensorElement { public static var tensorType: TensorType { .float32 } }
extension Double: TensorElement { public static var tensorType: TensorType { .float64 } }
extension Int8: TensorElement { public static var tensorType: TensorType { .int8 } }
extension Int16: TensorElement { public static var tensorType: TensorType { .int16 } }
extension Int32: TensorElement { public static var tensorType: TensorType { .int32 } }
extension Int64: TensorElement { public static var tensorType: TensorType { .int64 } }
extension UInt8: TensorElement { public static var tensorType: TensorType { .uint8 } }
extension UInt16: TensorElement { public static var tensorType: TensorType { .uint16 } }
extension UInt32: TensorElement { public static var tensorType: TensorType { .uint32 } }
extension UInt64: TensorElement { public static var tensorType: TensorType { .uint64 } }
extension Bool: TensorElement { public static var tensorType: TensorType { .bool } }
