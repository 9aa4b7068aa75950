"""Small recordings in other tuners' formats."""

import json


def cache_of(entries, parameters=None, **header):
    """A Kernel Tuner cache. By default its one parameter is p."""
    parameters = parameters or {"p": list(dict.fromkeys(entry["p"] for entry in entries))}
    return {
        "device_name": "Mock GPU",
        "kernel_name": "k",
        "problem_size": [64, 32],
        "tune_params_keys": list(parameters),
        "tune_params": parameters,
        "objective": "time",
        **header,
        "cache": {",".join(str(entry[name]) for name in parameters): entry for entry in entries},
    }


def t4_result(p, invalidity="correct", runtimes=(), correctness=1, **measurements):
    return {
        "configuration": {"p": p},
        "times": {"runtimes": runtimes},
        "invalidity": invalidity,
        "correctness": correctness,
        "measurements": [
            {"name": name, "value": value, "unit": ""} for name, value in measurements.items()
        ],
    }


def ktt_result(p, status="Ok", duration=0, kernel="k"):
    return {
        "KernelName": kernel,
        "Configuration": [{"Name": "p", "Value": p, "ValueType": "UnsignedInt"}],
        "Status": status,
        "TotalDuration": duration,
    }


def ktt_of(results, unit="Microseconds"):
    return {"Metadata": {"Device": "Mock GPU", "TimeUnit": unit}, "Results": results}


def save(trimtab, content, name="r.json", **options):
    trimtab.write(name, json.dumps(content, **options))
    return name
