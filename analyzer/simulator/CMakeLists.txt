warpbound_library(simulator HOT USES warpbound_inputs warpbound_launch)
# Loops over a warp's lanes must become vector instructions, and give the same bits on every processor.
target_compile_options(warpbound_simulator PRIVATE -ffp-contract=off -fno-math-errno -fno-trapping-math
                       "$<$<CXX_COMPILER_ID:GNU>:-fvect-cost-model=dynamic;-fpeel-loops;-funswitch-loops;-fno-tree-loop-distribute-patterns>")
