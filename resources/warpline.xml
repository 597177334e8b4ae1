<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-nsys-report">
    <comment>Nsight Systems report</comment>
    <glob pattern="*.nsys-rep"/>
    <glob pattern="*.qdrep"/>
    <magic>
      <match type="string" offset="0" value="NVIDIA Tegra Profiler Report "/>
    </magic>
  </mime-type>
  <mime-type type="application/x-xspace">
    <comment>JAX or TensorFlow profile</comment>
    <glob pattern="*.xplane.pb"/>
  </mime-type>
  <mime-type type="application/x-compressed-trace">
    <comment>Compressed trace</comment>
    <glob pattern="*.trace.json.zst"/>
    <glob pattern="*.trace.json.xz"/>
    <glob pattern="*.trace.json.bz2"/>
    <glob pattern="*.nsys-rep.gz"/>
    <glob pattern="*.nsys-rep.zst"/>
    <glob pattern="*.nsys-rep.xz"/>
    <glob pattern="*.nsys-rep.bz2"/>
  </mime-type>
  <mime-type type="application/x-nvprof">
    <comment>nvprof recording</comment>
    <sub-class-of type="application/vnd.sqlite3"/>
    <glob pattern="*.nvvp"/>
    <glob pattern="*.nvprof"/>
  </mime-type>
  <mime-type type="application/x-chrome-trace">
    <comment>Chrome trace</comment>
    <sub-class-of type="application/json"/>
    <glob pattern="*.trace.json"/>
    <glob pattern="*.chrome_trace"/>
  </mime-type>
  <mime-type type="application/x-chrome-trace+gzip">
    <comment>Compressed Chrome trace</comment>
    <sub-class-of type="application/gzip"/>
    <glob pattern="*.trace.json.gz"/>
  </mime-type>
</mime-info>
