; Puts Warpline under "Open with" for each kind of trace. No file type is taken from another program.

!macro ForEachFileType action
  !insertmacro ${action} .nsys-rep
  !insertmacro ${action} .qdrep
  !insertmacro ${action} .nvvp
  !insertmacro ${action} .nvprof
  !insertmacro ${action} .sqlite
  !insertmacro ${action} .json
  !insertmacro ${action} .gz
  !insertmacro ${action} .pb
  !insertmacro ${action} .warpline
!macroend

!macro AddFileType ending
  WriteRegStr SHCTX "Software\Classes\${ending}\OpenWithProgids" Warpline.Trace ""
!macroend

!macro RemoveFileType ending
  DeleteRegValue SHCTX "Software\Classes\${ending}\OpenWithProgids" Warpline.Trace
!macroend

; SHCNE_ASSOCCHANGED
!macro TellExplorer
  System::Call "shell32::SHChangeNotify(i 0x08000000, i 0, p 0, p 0)"
!macroend

!macro AddFileTypes
  WriteRegStr SHCTX "Software\Classes\Warpline.Trace" "" "CUDA trace"
  WriteRegStr SHCTX "Software\Classes\Warpline.Trace\DefaultIcon" "" "$INSTDIR\warpline-gui.exe,0"
  WriteRegStr SHCTX "Software\Classes\Warpline.Trace\shell\open" FriendlyAppName Warpline
  WriteRegStr SHCTX "Software\Classes\Warpline.Trace\shell\open\command" "" '"$INSTDIR\warpline-gui.exe" "%1"'
  !insertmacro ForEachFileType AddFileType
  !insertmacro TellExplorer
!macroend

!macro RemoveFileTypes
  DeleteRegKey SHCTX "Software\Classes\Warpline.Trace"
  !insertmacro ForEachFileType RemoveFileType
  !insertmacro TellExplorer
!macroend
