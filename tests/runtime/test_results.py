"""Whole programs on the simulator. Beside each NAME.cu, NAME.txt is what it printed on an H100 or an H200."""
import json

from harness import DATA, ProgramTest, needs_runtime

PROGRAMS = DATA / "programs"


@needs_runtime
class Results(ProgramTest):
    def launches_of(self, name, *flags):
        """Checks the program's output, and returns how often it launched each function."""
        output = self.run_program("profile", "--no-gpu", "-o", "r.json", *flags,
                                  PROGRAMS / f"{name}.cu").stdout
        self.assertEqual(output.partition(f"{PROGRAMS}/{name}.cu")[0], (PROGRAMS / f"{name}.txt").read_text())
        report = json.loads((self.folder / "r.json").read_text())
        self.check_schema(report)
        self.assertEqual(report["runs"][0]["unread"], [])
        launches = {}
        for kernel in report["kernels"]:
            self.assertIsNone(kernel["time_us"])
            self.assertGreater(kernel["predicted_time_us"], 0)
            function = kernel["demangled"].split("<")[0].split("(")[0].split("::")[-1]
            launches[function] = launches.get(function, 0) + kernel["timing"]["launch_count"]
        return launches

    def test_cubs_sort(self):
        self.assertEqual(self.launches_of("sort")["DeviceRadixSortOnesweepKernel"], 4)

    def test_a_barrier_across_the_grid(self):
        self.assertEqual(self.launches_of("cooperative"), {"smooth": 1})

    def test_textures_and_surfaces_to_the_last_bit(self):
        self.assertEqual(self.launches_of("samplers")["copy_surface"], 1)

    def test_wgmma_copies_within_a_cluster_and_video_instructions(self):
        target = "--compiler-flag=-gencode=arch=compute_90a,code=[sm_90a,compute_90a]"
        self.assertEqual(self.launches_of("hopper", target), {"void multiply": 36, "exchange": 1, "video": 1})

    def test_a_tensor_map(self):
        self.assertEqual(self.launches_of("tensor_map"), {"sum_tiles": 1})

    def test_a_flag_that_ends_the_hosts_loop(self):
        self.assertEqual(self.launches_of("search"), {"expand": 10})

    def test_pointers_that_no_argument_shows(self):
        self.assertEqual(self.launches_of("pointers"), {"link": 1, "count_up": 9, "walk": 3, "say": 1})

    def test_a_graph_of_two_streams_with_a_texture(self):
        self.assertEqual(self.launches_of("streams"), {"count": 6, "shift": 6})

    def test_clusters(self):
        self.assertEqual(self.launches_of("clusters"), {"pass_on": 1})

    def test_attributes_and_errors(self):
        self.assertEqual(self.launches_of("calls"), {"clear": 1})

    def test_a_kernels_change_is_shown_although_a_copy_takes_all_the_time(self):
        self.write("app.cu", """#include <vector>
            __global__ void first_column(const float* rows, float* column) {
              const int i = blockIdx.x * blockDim.x + threadIdx.x;
              column[i] = rows[4 * i];
            }
            int main() {
              std::vector<float> host(64 << 20);
              float *rows, *column;
              cudaMalloc(&rows, 256 << 20), cudaMalloc(&column, 64 << 20);
              cudaMemcpy(rows, host.data(), 256 << 20, cudaMemcpyHostToDevice);
              first_column<<<1 << 19, 32>>>(rows, column);
            }""")
        text = self.text("profile", "--no-gpu", "app.cu")
        self.assertRegex(text, r"Change [\d.]+x for this kernel: Blocks end sooner")
        self.assertNotIn("first_column: ", text)
