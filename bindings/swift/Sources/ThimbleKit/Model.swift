import Foundation
import Thimble

/// What a model says of an input or output.
public struct TensorInfo: Sendable {
    public let name: String
    public let type: TensorType
    /// With nil for an open dimension, or nil if the rank is open too.
    public let shape: [Int?]?
    /// real = scale * (stored - zeroPoint). It is 0 unless the tensor is quantized with one scale.
    public let scale: Float
    public let zeroPoint: Int

    init(_ describe: (UnsafeMutablePointer<thimble_tensor_info>) -> OpaquePointer?) throws {
        var info = thimble_tensor_info()
        info.struct_size = MemoryLayout<thimble_tensor_info>.size
        try check(describe(&info))
        name = String(cString: info.name)
        type = TensorType(info.type)
        let dims = UnsafeBufferPointer(start: info.dims, count: max(Int(info.rank), 0))
        shape = info.rank < 0 ? nil : dims.map { $0 < 0 ? nil : Int($0) }
        scale = info.scale
        zeroPoint = Int(info.zero_point)
    }
}

/// An open .thimble file, which any number of threads may share.
public final class Model: @unchecked Sendable {
    public private(set) var inputs: [TensorInfo] = []
    public private(set) var outputs: [TensorInfo] = []
    let handle: OpaquePointer
    private let contents: Memory?

    /// The file is mapped, so never write into it while it is open.
    public convenience init(contentsOf url: URL) throws {
        guard url.isFileURL else { throw ThimbleError.wrongCall("\(url) is not a file's URL") }
        try self.init { model in url.withUnsafeFileSystemRepresentation { thimble_model_open($0, nil, model) } }
    }

    /// Opens a copy of a file's contents.
    public convenience init(data: Data) throws {
        let copy = data.withUnsafeBytes(Memory.init(copying:))
        try self.init(keeping: copy) { thimble_model_open_memory(copy.bytes.baseAddress, copy.bytes.count, nil, $0) }
    }

    /// Opens a model that `thimble tailor --embed` put inside the library.
    public convenience init(embedded name: String) throws {
        var count = 0
        guard let data = thimble_embedded_model(name, &count) else {
            throw ThimbleError.wrongCall("the library holds no model \"\(name)\". Tailor it with --embed")
        }
        try self.init { thimble_model_open_memory(data, count, nil, $0) }
    }

    private init(
        keeping contents: Memory? = nil, open: (UnsafeMutablePointer<OpaquePointer?>) -> OpaquePointer?
    ) throws {
        var opened: OpaquePointer?
        try check(open(&opened))
        handle = opened!
        self.contents = contents
        inputs = try (0..<thimble_model_input_count(opened)).map { index in
            try TensorInfo { thimble_model_input_info(opened, index, $0) }
        }
        outputs = try (0..<thimble_model_output_count(opened)).map { index in
            try TensorInfo { thimble_model_output_info(opened, index, $0) }
        }
    }

    deinit { thimble_model_free(handle) }

    /// The place of the input that has this name, or has it in the signature.
    public func inputIndex(_ name: String) throws -> Int {
        try find(name, with: thimble_model_find_input)
    }

    /// The place of the output that has this name, or has it in the signature.
    public func outputIndex(_ name: String) throws -> Int {
        try find(name, with: thimble_model_find_output)
    }

    private typealias Finder = (OpaquePointer?, UnsafePointer<CChar>?, UnsafeMutablePointer<Int>?) -> OpaquePointer?

    private func find(_ name: String, with finder: Finder) throws -> Int {
        let texts = Texts()
        var index = 0
        try withExtendedLifetime((self, texts)) { try check(finder(handle, texts.pointer(to: name), &index)) }
        return index
    }
}
