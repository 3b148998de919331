# thimble bench with the flags of TFLite's benchmark_model.
set(graph --graph=${digits}/digits.tflite)
set(short --min_secs=0 --warmup_min_secs=0)
set(number "[0-9.e+-]+")

thimble(bench ${graph} ${short} --num_threads=2 --num_runs=7 --warmup_runs 2 --report_peak_memory_footprint=true
        OUT "Loaded model [^\n]*digits.tflite\n" "\nThe input model file size \\(MB\\): ${number}\n"
            "\nInitialized session in ${number}ms.\n" "\ncount=2 first=[0-9]+ curr=[0-9]+ min=[0-9]+ max=[0-9]+ avg="
            "\ncount=7 first="
            "\nInference timings in us: Init: [0-9]+, First inference: [0-9]+, Warmup \\(avg\\): ${number}, Inference \\(avg\\): ${number}\n"
            "\nMemory footprint delta from the start of the tool \\(MB\\): init=${number} overall=${number}\n"
            "\nOverall peak memory footprint \\(MB\\) via periodic monitoring: ${number}\n"
        ERR "^$")
thimble(bench ${graph} --dry_run --verbose=1 --input_layer= OUT "count=0\n.*count=0\n" "num_runs: \\[50\\]")
thimble(bench ${graph} --num_runs=2000000000 --max_secs=0 OUT "count=1 .*count=1 ")
thimble(bench ${graph} ${short} --num_runs=2 --run_frequency=500 --use_xnnpack=true ERR "--use_xnnpack has no effect")
thimble(bench ${graph} --list_signatures OUT "signature key")

# The bytes of "AAAA" are the float 12.078431, so these two give the same input.
file(WRITE ${HERE}/a:b.bin "AAAAAAAAAAAAAAAA")
set(dense bench --graph=dense.thimble ${short} --num_runs=1 --input_layer=x)
thimble(${dense} --input_layer_shape=2,2 --input_layer_value_files=x:a::b.bin --output_filepath=from_file.bin)
thimble(${dense} --input_layer_shape=2,2 --input_layer_value_range=x,12.078431,12.078431 --output_filepath=from_range.bin)
expect_same_files(from_file.bin from_range.bin)
thimble(${dense} --input_layer_shape=5,2 --output_filepath=five.bin)
file(SIZE ${HERE}/from_file.bin two_rows)
file(SIZE ${HERE}/five.bin five_rows)
math(EXPR difference "${five_rows} * 2 - ${two_rows} * 5")
if(two_rows EQUAL 0 OR NOT difference EQUAL 0)
  message(SEND_ERROR "2 rows gave ${two_rows} bytes, and 5 gave ${five_rows}")
endif()
thimble(${dense} --input_layer=other --input_layer_shape=1,2 ERR "taking \"other\" to mean input \"x\"")

thimble(bench ${graph} ${short} --enable_op_profiling=true
        OUT "= Run Order =+\n\t +.node type.\t +.start.\t +.first.\t +.avg ms." "= Top by Computation Time ="
            "= Summary by node type =" "\t *Conv[A-Za-z+]*\t +0.000\t" "100.000%")
thimble(bench ${graph} ${short} --enable_op_profiling --profiling_output_csv_file=profile.csv)
file(STRINGS ${HERE}/profile.csv rows REGEX "^node type, ")
if(NOT rows MATCHES "start, first, avg_ms.*count, avg_ms")
  message(SEND_ERROR "profile.csv has the headings ${rows}")
endif()

thimble(bench ${graph} ${short} --external_delegate_path=libarmnnDelegate.so
        "--external_delegate_options=backends:CpuRef;enable-fast-math:true;enable-internal-profiling:1"
        OUT "the model graph will be completely executed by the delegate" "Run Order"
        ERR "enable-fast-math has no effect" "libarmnnDelegate.so is not loaded")

thimble(bench --num_runs=1 STATUS 2 ERR "MODEL")
thimble(bench ${graph} --num_runs=many STATUS 2 ERR "--num_runs takes a number")
thimble(bench ${graph} --dry_run=maybe STATUS 2 ERR "true or false")
thimble(bench ${graph} --num_thread=2 STATUS 2 ERR "num_thread")
thimble(bench ${graph} --json STATUS 2 ERR "--num_runs")
thimble(bench ${graph} --external_delegate_options=colour:red STATUS 2 ERR "no option \"colour\"")
thimble(bench ${graph} --external_delegate_options=backends:Abacus STATUS 1 ERR "no backend \"Abacus\"")
thimble(bench ${graph} --signature_to_run_for=other STATUS 1 ERR "no signature \"other\"")
thimble(bench --graph=missing.tflite STATUS 1 ERR "missing.tflite")
thimble(${dense} STATUS 2 ERR "1 names, but --input_layer_shape has 0 shapes")
thimble(${dense} --input_layer_shape=-1,2 STATUS 2 ERR "--input_layer_shape takes")
thimble(${dense} --input_layer_shape=1,2 --input_layer_value_range=y,0,1 STATUS 2 ERR "not in --input_layer")
thimble(${dense} --input_layer_shape=1,2 --input_layer_value_files=x:a::b.bin STATUS 1 ERR "has 16 bytes.*takes 8")
thimble(${dense} --input_layer_shape=1,2 --output_filepath=dense.thimble STATUS 2 ERR "is the model")
