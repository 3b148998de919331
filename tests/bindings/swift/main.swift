// Usage: checks MODELS. Any failure stops it.
import Foundation
import ThimbleKit

let models = URL(fileURLWithPath: CommandLine.arguments[1])

func open(_ name: String) throws -> Model { try Model(contentsOf: models.appendingPathComponent(name + ".thimble")) }

func same<Value: Equatable>(_ found: Value, _ expected: Value, line: UInt = #line) {
    if found != expected { fatalError("\(found) is not \(expected)", line: line) }
}

func refused(_ message: String, _ code: ThimbleError.Code = .invalidArgument, _ call: () throws -> Any) {
    do {
        _ = try call()
        fatalError("nothing was thrown in place of \(message)")
    } catch {
        let error = error as! ThimbleError
        if error.code != code || !error.localizedDescription.contains(message) { fatalError("\(error.code): \(error)") }
    }
}

func floats(_ values: Float...) -> Tensor { Tensor(values) }
func scalar(_ value: Float) -> Tensor { Tensor([value], shape: []) }

func checkModels() throws {
    let model = try open("dequantize")
    let x = model.inputs[0]
    precondition((x.name, x.type, x.shape, x.scale, x.zeroPoint) == ("x", .int8, [nil, 2], 0.5, 3))
    same(try model.outputIndex("出力"), 0)
    let contents = try Data(contentsOf: models.appendingPathComponent("add_one.thimble"))
    for model in [try Model(data: contents), try Model(embedded: "add_one")] {
        same(try Session(model, threads: 2).run(["入力": floats(1)])[0].elements(of: Float.self), [2])
    }
    refused("模型", .ioError) { try open("absent") }
    refused("cut short", .invalidModel) { try Model(data: contents.prefix(99)) }
    refused("--embed") { try Model(embedded: "absent") }
    refused("abacus") { try Session(model, backends: ["abacus"]) }
    refused("limit", .outOfMemory) {
        try Session(open("add_one"), memoryLimit: 1 << 20).run([Tensor([Float](repeating: 0, count: 1 << 20))])
    }
}

func checkTypes() throws {
    var inputs: [Tensor] = []
    var checks: [(Tensor) throws -> Void] = []
    func give<Element: TensorElement & Equatable>(_ value: Element) {
        inputs.append(Tensor([value]))
        checks.append { same(try $0.elements(of: Element.self), [value, value]) }
    }
    give(Float.pi)
    give(Half(bitPattern: 0x3e00))
    give(Double.pi)
    give(BFloat16(bitPattern: 0x3fc0))
    give(Int8.min)
    give(Int16.min)
    give(Int32.min)
    give(Int64.min)
    give(UInt8.max)
    give(UInt16.max)
    give(UInt32.max)
    give(UInt64.max)
    give(true)
    give(Complex64(real: 1, imaginary: -2))
    let session = try Session(open("types"))
    let outputs = try session.run(inputs + [Tensor(["é模", ""])])
    same(try session.run(inputs + [Tensor([Data([255, 0])])])[14].byteStrings(), [Data([255, 0]), Data([255, 0])])
    for (check, output) in zip(checks, outputs) { try check(output) }
    same(try outputs[14].strings(), ["é模", "", "é模", ""])
}

func checkRuns() throws {
    var results = [floats(0, 1)]
    do {
        let session = try Session(open("add_one"))
        for _ in 0..<3 { results += try session.run([results.last!]) }
        same(try session.run([floats()])[0].shape, [0])
        refused("the type is int32") { try session.run([Tensor([Int32(1)])]) }
        refused("takes 8 bytes") { try session.run([Tensor([Float(1)], shape: [2])]) }
        refused("is not given") { try session.run([:]) }
        refused("is given twice") { try session.run(["x": floats(1), "入力": floats(1)]) }
        refused("2 inputs are given") { try session.run([floats(1), floats(1)]) }
        refused("holds float32, not int8") { try results[0].elements(of: Int8.self) }
    }
    same(try results.map { try $0.elements(of: Float.self) }, [[0, 1], [1, 2], [2, 3], [3, 4]])

    let found = try Session(open("nonzero")).run([floats(1, 0, 1)])[0]
    same(found.shape, [2, 1])
    same(try found.elements(of: Int64.self), [0, 2])
}

func checkThreads() throws {
    let counter = try Session(open("counter"))
    DispatchQueue.concurrentPerform(iterations: 1000) { _ in _ = try! counter.run([scalar(1)]) }
    same(try counter.run([scalar(0)])[0].elements(of: Float.self), [1000])
    try counter.reset()
    same(try counter.run([scalar(5)])[0].elements(of: Float.self), [5])

    let endless = try Session(open("endless"))
    let run = DispatchGroup()
    DispatchQueue.global().async(group: run) { refused("cancel", .cancelled) { try endless.run([scalar(1)]) } }
    while run.wait(timeout: .now() + 0.01) == .timedOut { endless.cancel() }
}

try checkModels()
try checkTypes()
try checkRuns()
try checkThreads()
print("passed")
