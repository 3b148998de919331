/// Memory that stays in place for as long as this object lives.
final class Memory {
    let bytes: UnsafeMutableRawBufferPointer

    init(count: Int) {
        bytes = .allocate(byteCount: count, alignment: 64)
    }

    convenience init(copying source: UnsafeRawBufferPointer) {
        self.init(count: source.count)
        bytes.copyMemory(from: source)
    }

    deinit { bytes.deallocate() }
}

/// C strings that last as long as this object does.
final class Texts {
    private var copies: [Memory] = []

    func pointer(to text: String?) throws -> UnsafePointer<CChar>? {
        guard let text else { return nil }
        if text.utf8.contains(0) { throw ThimbleError.wrongCall("a name or path cannot hold a NUL character") }
        let copy = text.utf8CString.withUnsafeBytes(Memory.init(copying:))
        copies.append(copy)
        return UnsafePointer(copy.bytes.bindMemory(to: CChar.self).baseAddress)
    }
}
