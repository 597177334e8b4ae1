<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-nsys-report">
    <comment>Nsight Systems report</comment>
    <glob pattern="*.nsys-rep"/>
    <glob pattern="*.qdrep"/>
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
  </mime-type>
  <mime-type type="application/x-chrome-trace+gzip">
    <comment>Compressed Chrome trace</comment>
    <sub-class-of type="application/gzip"/>
    <glob pattern="*.trace.json.gz"/>
  </mime-type>
</mime-info>
