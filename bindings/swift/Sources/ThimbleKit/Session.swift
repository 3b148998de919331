import Foundation
import Thimble

/// The buffers and state for running one model. Calls from several threads take turns.
public final class Session: @unchecked Sendable {
    public let model: Model
    private let handle: OpaquePointer
    private let lock = NSLock()
    private var areSizesForeseeable = true

    /// The options are those of `thimble_session_options`.
    public init(
        _ model: Model, backends: [String] = ["cpu"], threads: Int = 1, maxIsa: String? = nil, backendPath: URL? = nil,
        cacheDir: URL? = nil, fp16: Bool = false, tuning: Int = 0, memoryLimit: UInt64? = nil
    ) throws {
        let texts = Texts()
        var options = thimble_session_options()
        options.struct_size = MemoryLayout<thimble_session_options>.size
        options.backends = try texts.pointer(to: backends.joined(separator: ","))
        options.threads = Int32(clamping: threads)
        options.max_isa = try texts.pointer(to: maxIsa)
        options.backend_path = try texts.pointer(to: backendPath?.path)
        options.cache_dir = try texts.pointer(to: cacheDir?.path)
        options.fp16 = fp16 ? 1 : 0
        options.tuning = Int32(clamping: tuning)
        options.memory_limit = memoryLimit ?? 0
        var created: OpaquePointer?
        try withExtendedLifetime(texts) { try check(thimble_session_create(model.handle, &options, &created)) }
        handle = created!
        self.model = model
    }

    deinit { thimble_session_free(handle) }

    /// Takes all the inputs in order, and returns the outputs in order. No later run changes them.
    public func run(_ inputs: [Tensor]) throws -> [Tensor] {
        guard inputs.count == model.inputs.count else {
            throw ThimbleError.wrongCall("\(inputs.count) inputs are given, but the model takes \(model.inputs.count)")
        }
        lock.lock()
        defer { lock.unlock() }
        return try run(lending: inputs[...])
    }

    /// Takes all the inputs by name.
    public func run(_ inputs: [String: Tensor]) throws -> [Tensor] {
        let given = try inputs.map { (index: try model.inputIndex($0.key), tensor: $0.value) }
        let ordered = try model.inputs.enumerated().map { index, info -> Tensor in
            let matches = given.filter { $0.index == index }
            if matches.count == 1 { return matches[0].tensor }
            throw ThimbleError.wrongCall("input \"\(info.name)\" is \(matches.isEmpty ? "not given" : "given twice")")
        }
        return try run(ordered)
    }

    /// May be called from any thread. A run that is under way soon throws, with the code `cancelled`.
    public func cancel() {
        withExtendedLifetime(self) { thimble_session_cancel(handle) }
    }

    /// Returns variables and recurrent state to their first values.
    public func reset() throws {
        lock.lock()
        defer { lock.unlock() }
        try check(thimble_session_reset(handle))
    }

    /// An array's address holds only inside a closure, so the run is inside one for each input.
    private func run(lending inputs: ArraySlice<Tensor>) throws -> [Tensor] {
        guard let input = inputs.first else { return try runAndCollect() }
        return try input.withBytes { bytes in
            try input.shape.map { Int64($0) }.withUnsafeBufferPointer { dims in
                var tensor = thimble_tensor(
                    type: input.type.native, rank: Int32(clamping: dims.count), dims: dims.baseAddress,
                    data: bytes.baseAddress, bytes: bytes.count)
                try check(thimble_session_set_input(handle, inputs.startIndex, &tensor))
            }
            return try run(lending: inputs.dropFirst())
        }
    }

    private func runAndCollect() throws -> [Tensor] {
        let bound = try bindOutputs()
        try check(thimble_session_run(handle))
        return try model.outputs.indices.map { Tensor(try output($0), in: bound[$0]) }
    }

    /// Has the kernels write straight to the results. Whether sizes are known before a run depends on the model alone.
    private func bindOutputs() throws -> [Int: Memory] {
        guard areSizesForeseeable else { return [:] }
        try check(thimble_session_plan(handle))
        guard let planned = try? model.outputs.indices.map(output) else {
            areSizesForeseeable = false
            return [:]
        }
        var bound: [Int: Memory] = [:]
        for (index, tensor) in planned.enumerated() where tensor.type != THIMBLE_STRING {
            let memory = Memory(count: tensor.bytes)
            try check(thimble_session_bind_output(handle, index, memory.bytes.baseAddress, tensor.bytes))
            bound[index] = memory
        }
        return bound
    }

    private func output(_ index: Int) throws -> thimble_tensor {
        var tensor = thimble_tensor()
        try check(thimble_session_output(handle, index, &tensor))
        return tensor
    }
}
