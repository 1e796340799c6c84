<#
.SYNOPSIS
Installs, upgrades or removes Saykey for the user who runs it.

.DESCRIPTION
Installs Saykey from this folder, fetches a model, and starts Saykey, now and at login.
Run it again to upgrade: settings, models and extras are kept.
An administrator is needed only if the Visual C++ runtime is missing or old.

.PARAMETER Model
Use this model (parakeet, small, ...) instead of the one that suits the machine.

.PARAMETER Extras
One or more of these, with commas between them:
cuda adds NVIDIA's libraries, to run on a GPU (a 700 MB download). They are offered if there is one.
voice adds Piper, which reads text aloud and is under the GPL.
denoise fetches the denoiser, for audio.denoise.

.PARAMETER NoLogin
Don't start Saykey at login.

.PARAMETER Uninstall
Remove Saykey, but keep settings and models.

.PARAMETER Purge
With -Uninstall, delete those too.

.EXAMPLE
powershell -ExecutionPolicy Bypass -File installers\install.ps1
#>
#Requires -Version 5.1
[CmdletBinding()]
param(
    [string] $Model,
    [string[]] $Extras = @(),
    [switch] $NoLogin,
    [switch] $Uninstall,
    [switch] $Purge
)

Set-StrictMode -Version Latest
$ErrorActionPreference = 'Stop'

$SourceDir = Split-Path -Parent $PSScriptRoot
$Prefix = Join-Path $env:LOCALAPPDATA 'Programs\Saykey'
$Venv = Join-Path $Prefix 'venv'
$Python = Join-Path $Venv 'Scripts\python.exe'
# A folder of its own, as Scripts would put a python.exe on the user's PATH.
$BinDir = Join-Path $Prefix 'bin'
$Saykey = Join-Path $BinDir 'saykey.exe'
# Written once an install is whole. It lists the extras.
$Record = Join-Path $Prefix 'installed'
# uv's own build. Every package has a wheel for it, and Windows on ARM emulates it.
$WantedPython = 'cpython-3.12-windows-x86_64-none'
# The pythonw.exe of an earlier one opens a console.
$OldestUv = [version] '0.12.4'

# Each function that runs a program sets 'Continue', or Windows PowerShell could stop at its standard error.

# Returns the exit code, or -1 if there is no such program.
function Get-ExitCode([string] $Program, [string[]] $Arguments) {
    $ErrorActionPreference = 'Continue'
    if (-not (Get-Command ([WildcardPattern]::Escape($Program)) -ErrorAction SilentlyContinue)) { return -1 }
    & $Program @Arguments *> $null
    return $LASTEXITCODE
}

function Get-Output([string] $Program, [string[]] $Arguments) {
    $ErrorActionPreference = 'Continue'
    if (Get-Command ([WildcardPattern]::Escape($Program)) -ErrorAction SilentlyContinue) {
        & $Program @Arguments 2> $null
    }
}

function Invoke-Step([string] $Program, [string[]] $Arguments, [string] $Failure, [string[]] $Feed) {
    $ErrorActionPreference = 'Continue'
    # Its output goes through no pipeline: that would wait for the daemon, and garble a progress bar.
    if ($Feed) { $Feed | & $Program @Arguments } else { & $Program @Arguments }
    if ($LASTEXITCODE -ne 0) { throw "$Failure Mend what is named above, and run this again." }
}

# With nobody at a console, or after a minute, the answer is no.
function Read-Consent([string] $Question) {
    if ($env:CI -or [Console]::IsInputRedirected -or [Console]::IsOutputRedirected) { return $false }
    try {
        while ([Console]::KeyAvailable) { $null = [Console]::ReadKey($true) }
    } catch {
        return $false
    }
    Write-Host "$Question [Y/n]"
    foreach ($tenth in 1..600) {
        if ([Console]::KeyAvailable) { return [Console]::ReadKey($true).Key -in 'Y', 'Enter' }
        Start-Sleep -Milliseconds 100
    }
    return $false
}

# Only by "Run as administrator". Where the account has no other way to run, as on a build server, it is no harm.
function Test-Elevated {
    $token = Add-Type -PassThru -Namespace Saykey -Name Token -MemberDefinition @'
[DllImport("advapi32.dll")]
public static extern bool GetTokenInformation(IntPtr token, int kind, out int answer, int size, out int used);
'@
    $elevationType, $full, $answer, $used = 18, 2, 0, 0
    $identity = [Security.Principal.WindowsIdentity]::GetCurrent()
    $null = $token::GetTokenInformation($identity.Token, $elevationType, [ref] $answer, 4, [ref] $used)
    return $answer -eq $full
}

function Test-NewUv([string] $Text) {
    return $Text -match '(?m)^uv (= )?(\d+\.\d+\.\d+)' -and [version] $Matches[2] -ge $OldestUv
}

# uv fetches the Python and makes the environment.
function Find-Uv {
    $own = Join-Path $Prefix 'uv\Scripts\uv.exe'
    $fromWinget = Join-Path $env:LOCALAPPDATA 'Microsoft\WinGet\Links\uv.exe'
    foreach ($uv in 'uv', $own, $fromWinget) {
        if (Test-NewUv (Get-Output $uv '--version')) { return $uv }
    }
}

function Install-Uv {
    $helper = Join-Path $Prefix 'uv\Scripts\python.exe'
    foreach ($launcher in 'py', 'python') {
        $null = Get-ExitCode $launcher '-m', 'venv', '--clear', (Join-Path $Prefix 'uv')
        # This fails with a Python from the Store too, which writes to a private copy of the folder.
        if ((Get-ExitCode $helper '-m', 'pip', 'install', '--only-binary', ':all:', 'uv') -eq 0) { return }
    }
    if ((Get-ExitCode 'winget' '--version') -eq 0) {
        $arguments = 'install', '--exact', '--id', 'astral-sh.uv', '--source', 'winget'
        Invoke-Step 'winget' $arguments 'uv could not be fetched.'
        $env:Path = [Environment]::GetEnvironmentVariable('Path', 'User') + ";$env:Path"
    }
}

# Through the registry, since .NET would write back the PATH with its %VARIABLES% expanded.
function Set-OnPath([bool] $Wanted) {
    $key = [Microsoft.Win32.Registry]::CurrentUser.CreateSubKey('Environment')
    try {
        $folders = @($key.GetValue('Path', '', 'DoNotExpandEnvironmentNames') -split ';' | Where-Object { $_ })
        if (($folders -contains $BinDir) -eq $Wanted) { return }
        $folders = @($folders | Where-Object { $_ -ne $BinDir })
        if ($Wanted) { $folders += $BinDir }
        $key.SetValue('Path', ($folders -join ';'), 'ExpandString')
    } finally {
        $key.Close()
    }
    # Changes nothing, but tells Explorer to read the environment again.
    [Environment]::SetEnvironmentVariable('SAYKEY_PATH_CHANGED', [NullString]::Value, 'User')
}

# Windows can't replace or delete the files of a running program.
function Stop-Saykey {
    $null = Get-ExitCode $Python '-P', '-m', 'saykey', 'quit'
    $ours = @(Get-Process -Name python, pythonw, saykey -ErrorAction SilentlyContinue |
        Where-Object { $_.Path -and $_.Path.StartsWith("$Prefix\", 'OrdinalIgnoreCase') })
    $ours | Wait-Process -Timeout 20 -ErrorAction SilentlyContinue
    $left = @($ours | Where-Object { -not $_.HasExited } | ForEach-Object { $_.Id })
    if ($left) {
        throw "Saykey is still running, perhaps as 'saykey web'. End process $($left -join ', '), and run this again."
    }
}

# uv unpacks it and then makes a junction, which some machines refuse. So what counts is what was unpacked.
function Get-OwnPython([string] $Uv) {
    $ErrorActionPreference = 'Continue'
    $folder = Join-Path $Prefix 'python'
    $said = & $Uv python install --no-bin --no-registry --install-dir $folder $WantedPython 2>&1
    $unpacked = @(Get-ChildItem -LiteralPath $folder -ErrorAction SilentlyContinue |
        Where-Object { $_.Name -like ($WantedPython -replace '-windows', '.*-windows') } |
        ForEach-Object { Join-Path $_.FullName 'python.exe' } |
        Where-Object { (Get-ExitCode $_ '--version') -eq 0 })
    if ($unpacked) { return $unpacked[-1] }
    throw "Python could not be fetched. Mend this, and run this again:`n$($said -join "`n")"
}

function Remove-Folder([string] $Path) {
    if (Test-Path -LiteralPath $Path) { Remove-Item -LiteralPath $Path -Recurse -Force }
}

# An earlier installer took any Python, and any uv.
function Test-Environment {
    $file = Join-Path $Venv 'pyvenv.cfg'
    if (-not (Test-Path -LiteralPath $file)) { return $false }
    $made = Get-Content -LiteralPath $file -Raw
    $isWanted = $made -match ($WantedPython -replace '-windows', '[.\d]*-windows')
    return $isWanted -and (Test-NewUv $made) -and (Get-ExitCode $Python '-I', '-c', 'import saykey') -eq 0
}

function Install-Packages([string] $Uv, [string[]] $Wanted) {
    $package = if ($Wanted) { ".[$($Wanted -join ',')]" } else { '.' }
    $export = 'export', '--quiet', '--frozen', '--all-extras', '--no-dev', '--no-hashes', '--no-emit-project', '--no-header'
    $install = 'pip', 'install', '--quiet', '--python', $Python, '--reinstall-package', 'saykey', $package
    Push-Location -LiteralPath $SourceDir
    try {
        $tested = Invoke-Step $Uv ($export + ('--python', $Python)) 'The tested versions could not be read.'
        Invoke-Step $Uv ($install + ('--constraint', '-')) 'Saykey could not be installed.' $tested
    } finally {
        Pop-Location
    }
}

# The old one comes back unless the new one gets whole. That can't be made elsewhere, as its launchers hold its path.
function New-Environment([string] $Uv, [string[]] $Wanted) {
    $base = Get-OwnPython $Uv
    Stop-Saykey
    $old, $isWhole = "$Venv.old", $false
    Remove-Folder $old
    if (Test-Path -LiteralPath $Venv) { [IO.Directory]::Move($Venv, $old) }
    try {
        Invoke-Step $Uv ('venv', '--quiet', '--no-project', '--python', $base, $Venv) 'The environment could not be made.'
        Install-Packages $Uv $Wanted
        $isWhole = $true
    } finally {
        if (-not $isWhole -and (Test-Path -LiteralPath $old)) {
            Remove-Folder $Venv
            [IO.Directory]::Move($old, $Venv)
            Write-Host 'The Saykey that you had is back in place. `saykey service start` starts it again.'
        }
    }
    try { Remove-Folder $old } catch { Write-Host "$old is no longer needed, but is in use. Delete it later." }
}

function Install-Environment([string[]] $Wanted) {
    Write-Host "== Saykey, into $Prefix"
    $null = [IO.Directory]::CreateDirectory($BinDir)
    # Inside the prefix, so that an uninstall leaves nothing.
    if (-not $env:UV_CACHE_DIR) { $env:UV_CACHE_DIR = Join-Path $Prefix 'cache' }
    if (-not (Find-Uv)) { Install-Uv }
    $uv = Find-Uv
    if (-not $uv) { throw "Saykey needs uv $OldestUv or later, and could not fetch it. Install it, and run this again." }
    if (Test-Environment) {
        Stop-Saykey
        Install-Packages $uv $Wanted
    } else {
        New-Environment $uv $Wanted
    }
    Copy-Item -LiteralPath (Join-Path $Venv 'Scripts\saykey.exe') -Destination $Saykey -Force
    Set-OnPath $true
}

# They need Microsoft's Visual C++ runtime, and an old one is not enough.
function Assert-EnginesLoad {
    $load = '-I', '-c', 'import onnxruntime, ctranslate2'
    if ((Get-ExitCode $Python $load) -eq 0) { return }
    $runtime = 'install', '--exact', '--id', 'Microsoft.VCRedist.2015+.x64', '--source', 'winget'
    $question = 'The speech engines need the Visual C++ runtime. Install it? Windows will ask for an administrator.'
    if ((Get-ExitCode 'winget' '--version') -eq 0 -and (Read-Consent $question)) {
        $null = Get-ExitCode 'winget' $runtime
    }
    Invoke-Step $Python $load "The speech engines don't load. They need the Visual C++ runtime: run ``winget $runtime``."
}

function Test-Gpu {
    $tool = @(Get-Command 'nvidia-smi' -CommandType Application -ErrorAction SilentlyContinue)
    if (-not $tool) { return $false }
    $start = [Diagnostics.ProcessStartInfo]::new($tool[0].Source, '--list-gpus')
    $start.UseShellExecute, $start.RedirectStandardOutput, $start.RedirectStandardError = $false, $true, $true
    $process = [Diagnostics.Process]::Start($start)
    if ($process.WaitForExit(5000)) { return $process.StandardOutput.ReadToEnd() -match '^GPU \d' }
    # A wedged driver hangs it.
    $process | Stop-Process -ErrorAction SilentlyContinue
    return $false
}

function Get-OfferedExtras([bool] $MayAsk) {
    if (-not (Test-Gpu)) { return }
    if ($MayAsk -and (Read-Consent "Add NVIDIA's libraries (a 700 MB download), to run on your GPU?")) { return 'cuda' }
    Write-Host 'To use your NVIDIA GPU, run this again with: -Extras cuda'
}

function Set-InStartMenu([bool] $Wanted) {
    $shortcut = Join-Path ([Environment]::GetFolderPath('Programs')) 'Saykey.lnk'
    if (-not $Wanted) {
        if (Test-Path -LiteralPath $shortcut) { Remove-Item -LiteralPath $shortcut }
        return
    }
    $data = if ($env:XDG_DATA_HOME) { $env:XDG_DATA_HOME } else { $env:LOCALAPPDATA }
    $link = (New-Object -ComObject WScript.Shell).CreateShortcut($shortcut)
    $link.TargetPath = Join-Path $Venv 'Scripts\pythonw.exe'
    $link.Arguments = '-P -m saykey service start'
    $link.IconLocation = Join-Path $data 'saykey\saykey.ico'
    $link.Description = 'Hold a key, speak, and the words are typed'
    $link.Save()
}

# Not by ValidateSet: after "powershell -File", a list arrives as one string with its commas.
function Get-AskedExtras {
    foreach ($extra in $Extras -split '[,\s]+' | Where-Object { $_ }) {
        if ($extra -notin 'cuda', 'voice', 'denoise') { throw "There is no extra $extra. Use cuda, voice or denoise." }
        $extra.ToLowerInvariant()
    }
}

function Install-Saykey {
    if (-not (Test-Path -LiteralPath (Join-Path $SourceDir 'daemon\saykey'))) {
        throw "Run the install.ps1 that is inside a copy of Saykey's source."
    }
    if (Test-Elevated) {
        throw 'Run this from an ordinary PowerShell, not as administrator, or Saykey could not use its own files.'
    }
    $upgrade = Test-Path -LiteralPath $Record
    $earlier = if ($upgrade) { Get-Content -LiteralPath $Record } else { @() }
    $wanted = @(@($earlier) + @(Get-AskedExtras) | Where-Object { $_ } | Sort-Object -Unique)
    if ($wanted -notcontains 'cuda') { $wanted += @(Get-OfferedExtras (-not $upgrade)) }
    Install-Environment $wanted
    Assert-EnginesLoad
    Write-Host '== Model and start-up'
    $setup = @('setup')
    if ($Model) { $setup += '--model', $Model }
    # Someone who switched the start at login off has it stay off.
    if ($NoLogin -or ($upgrade -and (Get-ExitCode $Saykey 'service', 'status') -eq 4)) { $setup += '--no-login' }
    Invoke-Step $Saykey $setup 'Saykey is installed, but not set up.'
    Set-InStartMenu $true
    [IO.File]::WriteAllLines($Record, [string[]] $wanted)
    if ($wanted -contains 'denoise' -and (Get-ExitCode $Saykey 'models', 'download', 'deepfilter') -ne 0) {
        Write-Host 'The denoiser could not be fetched. Saykey tries again once audio.denoise is set.'
    }
    Write-Host 'In a new terminal, the command is: saykey'
}

function Uninstall-Saykey {
    if (-not (Test-Path -LiteralPath $Prefix)) { throw "Saykey is not installed in $Prefix." }
    if ((Get-ExitCode $Python '-P', '-m', 'saykey', '--version') -ne 0) {
        throw "Saykey no longer runs, so it can't clean up after itself. Run install.ps1, then uninstall."
    }
    Stop-Saykey
    $remove = @('-P', '-m', 'saykey', 'setup', '--remove')
    if ($Purge) { $remove += '--purge' }
    Invoke-Step $Python $remove 'Saykey could not be removed.'
    Set-OnPath $false
    Set-InStartMenu $false
    Remove-Folder $Prefix
    Write-Host 'Saykey is removed.'
}

# This may be the user's own session, which should get its variable back.
$cacheBefore = $env:UV_CACHE_DIR
try {
    if ($Purge -and -not $Uninstall) { throw '-Purge goes with -Uninstall.' }
    if ($Uninstall) { Uninstall-Saykey } else { Install-Saykey }
} catch {
    $Host.UI.WriteErrorLine("install.ps1: $($_.Exception.Message)")
    exit 1
} finally {
    $env:UV_CACHE_DIR = $cacheBefore
}
