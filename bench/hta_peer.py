# The benchmark's peer for PyTorch profiles: python hta_peer.py load|breakdowns|path FOLDER.
# Each job includes those before it. Holistic Trace Analysis must be on PYTHONPATH.
import sys

from hta.trace_analysis import TraceAnalysis

job, folder = sys.argv[1:]
analysis = TraceAnalysis(trace_dir=folder)
if job != "load":
    analysis.get_temporal_breakdown(visualize=False)
    analysis.get_gpu_kernel_breakdown(visualize=False)
    analysis.get_idle_time_breakdown(ranks=analysis.t.get_ranks(), visualize=False)
if job == "path":
    graph, found = analysis.critical_path_analysis(
        rank=analysis.t.get_ranks()[0], annotation="", instance_id=None
    )
    assert found, "HTA found no critical path"
    graph.summary()
