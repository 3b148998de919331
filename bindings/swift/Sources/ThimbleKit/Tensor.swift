import Foundation
import Thimble

/// Dense, row-major elements that never change.
public struct Tensor: @unchecked Sendable {
    private typealias Reader = (UnsafeRawBufferPointer) throws -> Void

    public let type: TensorType
    public let shape: [Int]
    /// Lends the elements, which it keeps alive, to a reader.
    private let lend: (Reader) throws -> Void

    /// Shares the array's storage. Without a shape it is a vector.
    public init<Element: TensorElement>(_ elements: [Element], shape: [Int]? = nil) {
        type = Element.tensorType
        self.shape = shape ?? [elements.count]
        lend = { try elements.withUnsafeBytes($0) }
    }

    /// Strings, in UTF-8.
    public init(_ strings: [String], shape: [Int]? = nil) {
        self.init(strings.map { Data($0.utf8) }, shape: shape)
    }

    /// Strings of any bytes.
    public init(_ strings: [Data], shape: [Int]? = nil) {
        let copies = strings.map { $0.withUnsafeBytes(Memory.init(copying:)) }
        let table = copies.map {
            thimble_string(data: $0.bytes.bindMemory(to: CChar.self).baseAddress, size: $0.bytes.count)
        }
        type = .string
        self.shape = shape ?? [strings.count]
        lend = { read in try withExtendedLifetime(copies) { try table.withUnsafeBytes(read) } }
    }

    /// A session's output. Its numbers are in `memory`, if they were written there, and are otherwise copied.
    init(_ tensor: thimble_tensor, in memory: Memory?) {
        let shape = UnsafeBufferPointer(start: tensor.dims, count: Int(tensor.rank)).map { Int($0) }
        let bytes = UnsafeRawBufferPointer(start: tensor.data, count: tensor.bytes)
        if tensor.type == THIMBLE_STRING {
            self.init(Tensor.strings(in: bytes), shape: shape)
        } else {
            self.init(TensorType(tensor.type), shape, memory ?? Memory(copying: bytes))
        }
    }

    private init(_ type: TensorType, _ shape: [Int], _ memory: Memory) {
        self.type = type
        self.shape = shape
        lend = { read in try withExtendedLifetime(memory) { try read(UnsafeRawBufferPointer(memory.bytes)) } }
    }

    /// Reads the elements where they lie.
    public func withElements<Element: TensorElement, Result>(
        of _: Element.Type, _ body: (UnsafeBufferPointer<Element>) throws -> Result
    ) throws -> Result {
        try require(Element.tensorType)
        return try withBytes { try $0.withMemoryRebound(to: Element.self, body) }
    }

    public func elements<Element: TensorElement>(of type: Element.Type) throws -> [Element] {
        try withElements(of: type) { Array($0) }
    }

    /// A string tensor's elements, byte for byte.
    public func byteStrings() throws -> [Data] {
        try require(.string)
        return try withBytes(Tensor.strings(in:))
    }

    /// A string tensor's elements, read as UTF-8.
    public func strings() throws -> [String] {
        try byteStrings().map { String(decoding: $0, as: UTF8.self) }
    }

    func withBytes<Result>(_ body: (UnsafeRawBufferPointer) throws -> Result) throws -> Result {
        var result: Result?
        try lend { result = try body($0) }
        return result!
    }

    private func require(_ wanted: TensorType) throws {
        if type != wanted { throw ThimbleError.wrongCall("the tensor holds \(type), not \(wanted)") }
    }

    private static func strings(in table: UnsafeRawBufferPointer) -> [Data] {
        table.bindMemory(to: thimble_string.self).map { Data(UnsafeRawBufferPointer(start: $0.data, count: $0.size)) }
    }
}
